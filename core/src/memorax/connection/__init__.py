"""Find, start and call the backend."""
