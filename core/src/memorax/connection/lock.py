"""The OS lock that the backend holds while it lives.

The system frees it however the process ends, so unlike a pid or a port it cannot go stale.
Hooks probe it, which rules out the import time of a locking library.
"""

import os
import sys

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int, *, shared: bool) -> None:
        # There is no shared lock, and two probes must not take each other for the holder.
        # But a byte that is locked cannot be read.
        if shared:
            os.read(descriptor, 1)
        else:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            os.write(descriptor, b"x")
            os.lseek(descriptor, 0, os.SEEK_SET)

else:
    import fcntl

    def _take(descriptor: int, *, shared: bool) -> None:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)


def acquire(path: str, *, shared: bool = False) -> int | None:
    """Give the descriptor that holds the lock, or None if another process has it."""
    # A probe only reads, so that a running backend is found in a read-only home too.
    descriptor = os.open(path, (os.O_RDONLY if shared else os.O_RDWR) | os.O_CREAT, 0o600)
    try:
        _take(descriptor, shared=shared)
    except (BlockingIOError, PermissionError):
        os.close(descriptor)
        return None
    return descriptor


def is_held(path: str) -> bool:
    if not os.path.exists(path):
        return False
    descriptor = acquire(path, shared=True)
    if descriptor is not None:
        os.close(descriptor)
    return descriptor is None
