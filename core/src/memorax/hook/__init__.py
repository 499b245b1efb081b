"""The process that a client runs at each hook. It always exits 0."""
