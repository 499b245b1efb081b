"""MemoraX for DeepSeek Harness. The entry point is `memorax_dsh.plugin`; all names are private."""
