"""A mock model on loopback. Each API that it speaks is a module, listed in `server.APIS`."""
