"""The ways in: finished turns, and imports."""
