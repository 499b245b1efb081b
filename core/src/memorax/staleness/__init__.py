"""Whether the code that a memory speaks of is still there. Judged when asked, never stored."""
