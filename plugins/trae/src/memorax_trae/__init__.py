"""MemoraX for Trae. The entry point is `memorax_trae.plugin`; all names are private."""
