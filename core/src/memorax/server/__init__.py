"""The backend process."""
