"""Handoff: notes on unfinished tasks, given to the next session on their branch."""
