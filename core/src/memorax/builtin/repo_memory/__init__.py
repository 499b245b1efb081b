"""Repo Memory: a searchable wiki of the repository in `.repo_memory/`."""
