"""The dashboard: local pages to see and edit memories. All names here are private."""
