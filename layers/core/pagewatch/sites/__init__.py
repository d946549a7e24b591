"""Find the pages of a site in what it publishes. Nothing here fetches anything."""
