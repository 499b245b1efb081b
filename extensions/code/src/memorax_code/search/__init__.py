"""Search symbols by name and by subject."""
