"""Read documents that are not HTML as lines of text that diff well."""
