"""The Markdown mirror: a folder of files kept in step with a project's memories, both ways."""
