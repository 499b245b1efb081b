"""Every operation's request and response, and the typed client. `memorax.sdk` offers them."""
