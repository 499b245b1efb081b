"""Keeping a graph in step with a work tree."""
