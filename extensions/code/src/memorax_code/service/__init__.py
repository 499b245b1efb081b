"""The index process, and the ways to start and ask it."""
