"""Finding, starting and calling the backend."""
