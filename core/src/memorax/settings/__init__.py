"""Where MemoraX keeps its files, and what the user configured."""
