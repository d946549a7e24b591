"""Parts of a page that are left out. Each file holds one kind; `find.py` lists them."""
