"""Detect changed files and folders by size and time, without reading them."""

import os
import time

Stamp = tuple[int, ...]
UNSURE: Stamp = ()
"""Equal to no file's stamp."""

# The coarsest clock of a common file system.
_TICK_NANOSECONDS = 2 * 10**9


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def lasting_stamp(path: str) -> Stamp:
    """Take this before reading. A second change within one tick would leave the stamp the same."""
    stamp = stamp_of(path)
    if stamp is None or any(abs(time.time_ns() - at) < _TICK_NANOSECONDS for at in stamp[:2]):
        return UNSURE
    return stamp
