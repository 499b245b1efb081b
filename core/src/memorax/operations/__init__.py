"""All that the backend can be asked."""
