"""The durable queue between a hook and the store."""
