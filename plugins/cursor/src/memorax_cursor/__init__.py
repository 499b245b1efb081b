"""MemoraX for Cursor. The entry point is `memorax_cursor.plugin`; all names are private."""
