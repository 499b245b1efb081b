"""Search memories, and choose what a prompt is told."""
