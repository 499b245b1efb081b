"""The `memorax code` commands and their output."""
