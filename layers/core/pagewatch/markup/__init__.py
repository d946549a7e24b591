"""Parse HTML within limits, and read the parsed tree's nodes and structured data."""
