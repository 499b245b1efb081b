"""Words, BM25, excerpts and dates: what is done to text, whoever does it."""
