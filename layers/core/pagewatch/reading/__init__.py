"""From the bytes of a response to the text that is compared."""
