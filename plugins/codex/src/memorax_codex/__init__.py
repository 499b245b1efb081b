"""MemoraX for Codex. The entry point is `memorax_codex.plugin`; all names are private."""
