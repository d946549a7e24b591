"""Several people on one deployment: named keys, the audit log, reviews and the search of changes."""
