"""The hosted MemoraX service, as an opt-in second place to search and to keep memories."""
