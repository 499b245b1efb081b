"""A local page on which to see and edit memory. All names here are private."""
