"""Plugins that ship with the core. Like any other, they use only `memorax.sdk`."""
