"""MemoraX for Cursor."""
