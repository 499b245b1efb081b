"""The authority map of MemoraX, and the tests that hold every installed plugin to it.

Run `pytest --pyargs memorax_contracts`. That command and the sample format are the interface:
every Python name in this package is private.
"""

__all__: list[str] = []
