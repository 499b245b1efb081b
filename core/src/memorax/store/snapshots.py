"""Copies of what the backend derives from its tables, from which it can answer at once.

A scope has a large *base*, which is mapped into memory, and a small *tail* with the changes since.
The *summary* tells what the tables held when it was written. A file that is missing, damaged or
from other code is passed over, and made again.
"""

import asyncio
import functools
import marshal
import mmap
import os
import sys
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from memorax.settings.codec import derive_id
from memorax.settings.files import write_atomically
from memorax.store import rows
from memorax.store.lazy_list import LazyList, split
from memorax.store.memory import Memory

_ALIGNMENT = 64
_DERIVING = ("api", "embedding", "recall", "store", "text")


@attrs.define(kw_only=True)
class Tail:
    sections: dict[str, tuple[int, int]]
    """Where each begins in the base, and its length."""
    base: tuple[int, int]
    """The base's size and time, which any change to it would show in."""
    stamp: int
    """Of the scope's last change."""
    general_stamp: int = 0
    """Of the last change to what holds in all projects, whose vectors each scope has too."""
    memories: list[bytes] = attrs.field(factory=list)
    vectors: dict[str, bytes] = attrs.field(factory=dict)


@attrs.frozen(kw_only=True)
class Summary:
    fingerprints: list[Any]
    active: dict[str, int]
    stamps: dict[str, int]
    missing_vectors: dict[str, int]
    of_kind: dict[str, list[bytes]]


class Snapshot:
    def __init__(self, data: memoryview, tail: Tail) -> None:
        self._data, self.tail = data, tail
        self.is_on_disk = True
        self.memories: LazyList[Memory] = split(self["rows"], self["row bounds"], rows.unpacked)

    def __getitem__(self, name: str) -> memoryview:
        start, length = self.tail.sections[name]
        return self._data[start : start + length]

    def value(self, name: str) -> Any:
        return marshal.loads(self[name])


class Snapshots:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self.lock = asyncio.Lock()
        """Held to write or discard, so that nothing comes back after an erasure."""
        self.discards = 0
        self._are_outdated = False

    def summary(self) -> Summary | None:
        return Summary(**fields) if (fields := _read(self._folder / "summary")) else None

    def write_summary(self, summary: Summary) -> None:
        self._write(self._folder / "summary", attrs.asdict(summary, recurse=False))

    def of(self, scope: str) -> Snapshot | None:
        if self._are_outdated or not (fields := _read(self._path(scope, "tail"))):
            return None
        tail = Tail(**fields)
        try:
            with self._path(scope, "base").open("rb") as file:
                if _mark_of(os.fstat(file.fileno())) != tail.base:
                    return None
                # Windows could neither replace nor erase a file that is mapped.
                if sys.platform == "win32":
                    return Snapshot(memoryview(file.read()), tail)
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                return Snapshot(memoryview(mapped), tail)
        except OSError:
            return None

    def write_base(self, scope: str, sections: Mapping[str, Sequence[Any]], stamp: int) -> Tail:
        """Each section is a list of buffers. It counts only once its tail is written. Blocks."""
        places, parts, size = {}, [], 0
        for name, buffers in sections.items():
            length = sum(memoryview(each).nbytes for each in buffers)
            places[name] = (size, length)
            parts += [*buffers, bytes(padding := -length % _ALIGNMENT)]
            size += length + padding
        self._folder.mkdir(mode=0o700, exist_ok=True)
        write_atomically(path := self._path(scope, "base"), parts)
        return Tail(sections=places, base=_mark_of(path.stat()), stamp=stamp)

    def write_tail(self, scope: str, tail: Tail) -> None:
        self._write(self._path(scope, "tail"), attrs.asdict(tail, recurse=False))

    def discard(self) -> None:
        """If this fails, those that are left are not read by this process either."""
        self.discards += 1
        self._are_outdated = True
        for path in sorted(self._folder.glob("*"), key=lambda path: path.suffix == ".base"):
            path.unlink()
        self._are_outdated = False

    def remove_abandoned(self) -> None:
        """What a kill left half written. Only at a start, when no write is under way."""
        for path in self._folder.glob(".*"):
            path.unlink()

    def _path(self, scope: str, part: str) -> Path:
        return self._folder / f"{derive_id(scope)}.{part}"

    def _write(self, path: Path, fields: dict[str, Any]) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        content = marshal.dumps(fields)
        write_atomically(path, [_seal_of(content), content], durable=False)


def _read(path: Path) -> Any:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    return marshal.loads(data[4:]) if data[:4] == _seal_of(data[4:]) else None


def _seal_of(content: bytes) -> bytes:
    return zlib.crc32(content, _code_version()).to_bytes(4)


@functools.cache
def _code_version() -> int:
    """Changes with Python, and with any module that decides what a snapshot holds."""
    package = Path(__file__).parent.parent
    files = sorted(file for folder in _DERIVING for file in (package / folder).glob("*.py"))
    return zlib.crc32(repr((sys.version, [_mark_of(file.stat()) for file in files])).encode())


def _mark_of(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns
