"""What happened at each hook, kept for a few days."""
