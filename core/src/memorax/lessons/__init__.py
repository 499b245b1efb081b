"""Lessons, learned from commands that failed and were then got past."""
