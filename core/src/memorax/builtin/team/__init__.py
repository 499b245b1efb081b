"""The team store: memories shared with a team, or between one person's machines."""
