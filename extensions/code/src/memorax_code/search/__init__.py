"""Finding symbols by name and by subject."""
