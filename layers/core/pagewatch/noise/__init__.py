"""What changes on a page without being news: regions to drop, spans to mask and links to clean."""
