"""A folder of Markdown files that follows a project's memories, and that they follow."""
