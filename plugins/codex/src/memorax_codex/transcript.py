"""Read the lines and the header of a transcript file, plain or compressed."""

import io
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import attrs
import zstandard

from memorax import sdk

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_CHUNK_BYTES = 1 << 14
_LOST = b"the rest of the archive is lost\n"
_FOLDER = re.compile(r"<cwd>(.+)</cwd>|^Current working directory: (.+)", re.MULTILINE)
_OPENING_LINES = 8
_TAIL_BYTES = (1 << 16, 1 << 22)  # the second has room for the 1 MiB of output that Codex keeps


@attrs.frozen
class _Git:
    repository_url: str | None = None


@attrs.frozen
class Base:
    """How much of an earlier transcript this one builds on."""

    rollout: str = attrs.field(alias="thread_id")
    end: int | None = attrs.field(alias="end_ordinal_exclusive", default=None)


@attrs.frozen
class Header:
    """The first line. Later `session_meta` lines belong to copied history."""

    id: str = attrs.field(validator=attrs.validators.min_len(1))
    session_id: str | None = None
    parent_thread_id: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    source: object = None
    thread_source: object = None
    originator: str | None = None
    cli_version: str | None = None
    git: _Git | None = None
    history_base: Base | None = None

    @property
    def session(self) -> str:
        """The id that hooks send."""
        return self.session_id or self.id

    @property
    def remote(self) -> str:
        return (self.git.repository_url if self.git else None) or ""

    @property
    def is_subagent(self) -> bool:
        origins = self.source if isinstance(self.source, dict) else ()
        return self.thread_source == "subagent" or "subagent" in origins or "internal" in origins

    @property
    def is_reviewer(self) -> bool:
        """Whether this is the subagent behind `/review`."""
        return self.source == {"subagent": "review"}

    @property
    def is_headless(self) -> bool:
        is_exec = self.source == "exec" or self.originator == "codex_exec"
        return is_exec or self.thread_source == "automation"


@attrs.frozen
class _FirstLine:
    type: str | None = None
    payload: object = None


@attrs.frozen
class _Text:
    text: str = ""


@attrs.frozen
class _Message:
    content: tuple[_Text, ...]


def header(record: Path) -> Header:
    opening = (line for line in lines(record) if line.strip())
    if (first := next(opening, None)) is None:
        raise sdk.Unreadable("it is empty")
    line = sdk.parse_json(first, _FirstLine)
    if line.type == "session_meta":
        return sdk.structure(line.payload, Header)
    # The earliest versions write the header bare, and tell the folder only to the model.
    if line.type is None and (bare := sdk.parse_json(first, Header)).timestamp:
        return attrs.evolve(bare, cwd=bare.cwd or _folder_told(opening))
    raise sdk.Unreadable("it does not start with session_meta")


def lines(record: Path) -> Iterator[bytes]:
    """Give the lines with their line feeds, so that one still being written can be told."""
    with record.open("rb") as file:
        yield from _unpacked(file) if _is_compressed(record) else file


def lines_backward(record: Path) -> Iterator[bytes]:
    return reversed(list(lines(record))) if _is_compressed(record) else sdk.lines_backward(record)


def last_lines(record: Path) -> Iterator[bytes]:
    """Give the newest lines of a plain transcript first, at a bounded cost. They may repeat."""
    with record.open("rb") as file:
        size = file.seek(0, io.SEEK_END)
        for tail in _TAIL_BYTES:
            start = file.seek(max(0, size - tail))
            yield from reversed(file.read(tail).split(b"\n")[bool(start) :])
            if not start:
                return


def _is_compressed(record: Path) -> bool:
    with record.open("rb") as file:
        return file.read(len(_ZSTD_MAGIC)) == _ZSTD_MAGIC


def _unpacked(file: io.BufferedReader) -> Iterator[bytes]:
    """An archive that breaks off ends in a damaged line."""
    begun: list[bytes] = []
    try:
        for block in _blocks(file):
            for part in io.BytesIO(block):
                begun.append(part)
                if part.endswith(b"\n"):
                    yield b"".join(begun)
                    begun.clear()
    except (zstandard.ZstdError, EOFError):
        begun.append(_LOST)
    if begun:
        yield b"".join(begun)


def _blocks(file: io.BufferedReader) -> Iterator[bytes]:
    # The library's stream reader does not tell a truncated frame from a whole one.
    while file.peek(1):
        frame = zstandard.ZstdDecompressor().decompressobj()
        while not frame.eof:
            if not (chunk := file.read(_CHUNK_BYTES)):
                raise EOFError
            yield frame.decompress(chunk)
        file.seek(-len(frame.unused_data), io.SEEK_CUR)


def _folder_told(opening: Iterator[bytes]) -> str | None:
    for line in itertools.islice(opening, _OPENING_LINES):
        with suppress(sdk.Unreadable):
            for part in sdk.parse_json(line, _Message).content:
                if part.text.startswith("<environment_context>") and (
                    found := _FOLDER.search(part.text)
                ):
                    return found[1] or found[2]
    return None
