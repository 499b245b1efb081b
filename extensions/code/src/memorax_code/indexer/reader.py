"""Read and parse source files, or give the reason to skip one."""

import hashlib
import logging
import multiprocessing
import os
import stat
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from typing import NamedTuple

from memorax_code.facts import FileFacts
from memorax_code.indexer.stamps import Stamp, lasting_stamp
from memorax_code.parser import extract

_MAX_BYTES = 2 << 20
_MINIFIED_LINE_BYTES, _MINIFIED_FILE_BYTES = 400, 2000
# Fewer files are parsed before the workers have started.
_FILES_FOR_A_POOL = 400
_MAX_WORKERS = 4
logger = logging.getLogger(__name__)


class Reading(NamedTuple):
    path: str
    stamp: Stamp
    digest: bytes = b""
    skipped: str = ""
    facts: FileFacts | None = None
    """None if the file is skipped, or its digest was known."""


def read_all(root: str, digests: Mapping[str, bytes]) -> Iterator[Reading]:
    """Read these files, and parse those that no longer have these digests."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    if len(digests) < _FILES_FOR_A_POOL or workers == 1:
        yield from map(_read, repeat(root), digests, digests.values())
        return
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, initializer=_end_with_parent) as pool:
        yield from pool.map(_read, repeat(root), digests, digests.values(), chunksize=32)


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def _read(root: str, path: str, known_digest: bytes) -> Reading:
    full_path = os.path.join(root, path)
    stamp = lasting_stamp(full_path)
    try:
        if not stat.S_ISREG(mode := os.lstat(full_path).st_mode):
            return Reading(path, stamp, skipped="a link" if stat.S_ISLNK(mode) else "not a file")
        with open(full_path, "rb") as file:
            source = file.read(_MAX_BYTES + 1)
    except OSError:
        return Reading(path, stamp, skipped="unreadable")
    if reason := _unfit(path, source):
        return Reading(path, stamp, skipped=reason)
    digest = hashlib.sha256(source).digest()
    if digest == known_digest:
        return Reading(path, stamp, digest)
    try:
        return Reading(path, stamp, digest, facts=extract(path, source))
    except Exception:
        logger.exception("%s could not be parsed", path)
        return Reading(path, stamp, skipped="the parser failed")


def _unfit(path: str, source: bytes) -> str:
    if len(source) > _MAX_BYTES:
        return f"over {_MAX_BYTES >> 20} MiB"
    if b"\0" in source:
        return "binary or UTF-16"
    line_bytes = len(source) / (source.count(b"\n") + 1)
    is_dense = len(source) > _MINIFIED_FILE_BYTES and line_bytes > _MINIFIED_LINE_BYTES
    # Prose often has a paragraph to a line.
    return "minified" if path.endswith(".min.js") or (is_dense and path[-3:] != ".md") else ""
