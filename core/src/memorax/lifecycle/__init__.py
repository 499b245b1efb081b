"""Set up, start, stop, update and remove MemoraX."""
