"""Keep a work tree's graph up to date with its files."""
