"""The PDF and Office files that a job's pages link to. They are visited in rounds, as a site's pages are."""
