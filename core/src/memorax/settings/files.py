"""Replace a file so that readers, and a crash, see all of the old or all of the new."""

import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

_BUSY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def write_atomically(
    path: Path, data: bytes | Sequence[bytes], *, mode: int = 0o600, durable: bool = True
) -> None:
    """With `durable`, the new content also survives a power cut once this returns."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            if mode != 0o600:
                os.chmod(temporary, mode)
            if durable:
                file.flush()
                sync(descriptor)
        replace(temporary, path)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise
    if durable and sys.platform != "win32":  # which cannot open a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            sync(folder)
        finally:
            os.close(folder)


def sync(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with contextlib.suppress(OSError):  # a network or FAT volume lacks it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def replace(source: str | Path, target: Path) -> None:
    """Windows refuses while the target is open, as it is for an instant in a hook or a scanner."""
    for pause in _BUSY_SECONDS if sys.platform == "win32" else ():
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    os.replace(source, target)


def write_file(path: Path, data: bytes) -> None:
    """Replace a file atomically and durably, with its folders, for this user alone."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, data)
