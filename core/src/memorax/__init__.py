"""MemoraX. The public Python API is `memorax.sdk`; every other name is private."""

__version__ = "0.1.0"
