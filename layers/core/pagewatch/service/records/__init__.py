"""Versions as records: when each was seen, what stood on a given day, and redlines."""
