"""Stretches of text that are masked. Each file holds one kind; `../mask.py` lists them."""
