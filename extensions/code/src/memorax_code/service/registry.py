"""Record which work trees have an index.

Each has a folder, and removing that folder ends it.
"""

import contextlib
import hashlib
import os
import secrets
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from memorax import sdk

_ROOT_NOTE, _FAILURE_NOTE = "root", "failure"
_AWAITED, _AWAITED_SECONDS = ".awaited", 90


def cache_of(host: sdk.HomeHost) -> Path:
    return host.data_folder / "cache"


def log_of(host: sdk.HomeHost) -> Path:
    return cache_of(host) / "index.log"


def folder_of(host: sdk.HomeHost, root: Path) -> Path:
    return cache_of(host) / "trees" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def folders(host: sdk.HomeHost) -> list[Path]:
    return sorted(cache_of(host).glob("trees/*/"))


def is_indexed(host: sdk.HomeHost, root: Path) -> bool:
    return folder_of(host, root).is_dir()


def require(host: sdk.HomeHost, root: Path) -> None:
    if not is_indexed(host, root):
        raise sdk.Refusal(f"{root} has no code index.", "run `memorax code index` there.")


def register(host: sdk.HomeHost, root: Path) -> None:
    if root == root.parent or Path.home().resolve().is_relative_to(root):
        raise sdk.Refusal(
            f"{root} is a home or root folder, not a project.", "index one project in its folder."
        )
    cache_of(host).mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = folder_of(host, root)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _ROOT_NOTE).write_bytes(os.fsencode(root))


def roots(host: sdk.HomeHost) -> list[Path]:
    """Give the indexed work trees, the last one opened first."""
    opened = {}
    for folder in folders(host):
        with contextlib.suppress(OSError):
            note = folder / _ROOT_NOTE
            root = Path(os.fsdecode(note.read_bytes()))
            if folder_of(host, root) == folder:
                opened[root] = note.stat().st_mtime
    return sorted(opened, key=opened.__getitem__, reverse=True)


@contextlib.contextmanager
def awaiting(host: sdk.HomeHost) -> Iterator[Callable[[], None]]:
    """Have the backend run the index process during this block. What is yielded renews the wish."""
    note = cache_of(host) / f"{secrets.token_hex(8)}{_AWAITED}"

    def renew() -> None:
        with contextlib.suppress(FileNotFoundError):  # the cache was emptied
            note.touch()

    renew()
    try:
        yield renew
    finally:
        with contextlib.suppress(OSError):
            note.unlink()


def is_awaited(host: sdk.HomeHost) -> bool:
    """A command that was killed leaves its note behind, which soon counts no more."""
    for note in cache_of(host).glob(f"*{_AWAITED}"):
        with contextlib.suppress(OSError):
            if abs(time.time() - note.stat().st_mtime) < _AWAITED_SECONDS:
                return True
            note.unlink()
    return False


def note_failure(host: sdk.HomeHost, root: Path, failure: str) -> None:
    """Keep for `memorax doctor` why the last upkeep failed. An empty text says that it worked."""
    note = folder_of(host, root) / _FAILURE_NOTE
    with contextlib.suppress(OSError):
        if failure:
            note.write_text(failure, "utf-8", "replace")
        else:
            note.unlink()


def failure_of(host: sdk.HomeHost, root: Path) -> str:
    try:
        return (folder_of(host, root) / _FAILURE_NOTE).read_text("utf-8", "replace")
    except OSError:
        return ""
