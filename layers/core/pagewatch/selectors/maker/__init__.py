"""Make CSS selectors that should still fit after the page has changed: for one part, or for a group of parts.

It reads the tree and not the page's model, because a selector counts and tests what the model leaves out too.
"""
