"""`memorax code`."""
