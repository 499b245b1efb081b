"""MemoraX for OpenCode. The entry point is `memorax_opencode.plugin`; all names are private."""
