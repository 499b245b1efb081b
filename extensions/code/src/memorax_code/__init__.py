"""The structure and history of a project's code. All names here are private."""
