"""What point and click needs to know of a page: its visible parts, and which of them are alike."""
