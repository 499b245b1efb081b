"""What a file in a checkout holds now."""

import functools
import hashlib
import os
import re
import stat
import zlib
from pathlib import Path, PurePath

import attrs

from memorax.staleness.definitions import assigned_values, defined_names

_MAX_BYTES = 1 << 20


def fingerprint(content: bytes) -> str:
    return f"{len(content)}:{hashlib.sha256(content).hexdigest()[:12]}"


def line_marks(content: bytes) -> dict[int, int]:
    """Give a checksum for each non-blank line, with the line's length."""
    return {zlib.crc32(line): len(line) for raw in content.splitlines() if (line := raw.strip())}


@attrs.frozen(eq=False, slots=False)
class Snapshot:
    content: bytes
    """Empty for a file that is too large to be source."""

    @functools.cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.content)

    @functools.cached_property
    def marks(self) -> dict[int, int]:
        return line_marks(self.content)

    @functools.cached_property
    def defined(self) -> frozenset[str]:
        return defined_names(self.content)

    @functools.cached_property
    def assigned(self) -> dict[str, set[str]]:
        return assigned_values(self.content)

    def holds(self, name: str) -> bool:
        word, start = name.encode(), -1
        while (start := self.content.find(word, start + 1)) >= 0:
            end = start + len(word)
            if not re.search(rb"\w", self.content[start - 1 : start] + self.content[end : end + 1]):
                return True
        return False


def is_inside(path: str) -> bool:
    return not (os.path.isabs(path) or ".." in PurePath(path).parts or "\0" in path)


def snapshot(root: Path, path: str) -> Snapshot | None:
    """None if there is nothing at that path."""
    try:
        status = (root / path).stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_BYTES:
            return Snapshot(b"")
        return _read(root / path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    except (OSError, ValueError):
        return None


@functools.lru_cache(maxsize=64)
def _read(path: Path, *version: int) -> Snapshot:
    return Snapshot(path.read_bytes())
