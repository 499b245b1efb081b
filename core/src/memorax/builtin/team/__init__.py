"""Sharing memories through a store that a team, or one person's machines, can all reach."""
