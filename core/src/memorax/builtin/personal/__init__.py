"""Personal memory: the user's preferences and procedures."""
