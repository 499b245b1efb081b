"""Setting up, starting, stopping and removing MemoraX."""
