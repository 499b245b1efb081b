"""Which memories a folder, and a session in it, belong with."""
