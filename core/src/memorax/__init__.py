"""MemoraX. The public Python API is `connect` and `memorax.sdk`; every other name is private."""

# Every hook imports this file, and `typing` would add to its time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike

    from memorax.sdk import Connection

__version__ = "0.1.0"
__all__ = ["connect"]


def connect(folder: "str | PathLike[str]" = ".") -> "Connection":
    """Give the memory of the project that holds `folder`."""
    from memorax.connection import client

    return client.connect(folder)
