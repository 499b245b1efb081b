"""HTTP endpoints, and the calls that reach them."""
