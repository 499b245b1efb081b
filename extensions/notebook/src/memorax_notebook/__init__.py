"""Notes, tasks, links and a Markdown mirror. All names here are private."""
