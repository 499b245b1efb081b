"""MemoraX for Claude Code. The entry point is `memorax_claude.plugin`; all names are private."""
