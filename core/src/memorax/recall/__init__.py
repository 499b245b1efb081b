"""Searching memories, and choosing what a prompt is told."""
