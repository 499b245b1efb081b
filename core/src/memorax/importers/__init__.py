"""Readers of other tools' memories. They write nothing, and `kinds.py` lists them."""
