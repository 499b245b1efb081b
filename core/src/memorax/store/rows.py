"""A memory as a row of the table `memories`."""

import functools
import json
import marshal
import sys
from datetime import UTC, datetime, timedelta
from typing import Any

import attrs

from memorax.api.records import NO_NOTES, Notes, Revision, Source, Status
from memorax.settings import codec
from memorax.store.memory import Memory
from memorax.store.table import Row, Table

TABLE = "memories"
_SOURCE = tuple(attrs.fields_dict(Source))
_STRINGS = (
    "scope",
    "id",
    "kind",
    "status",
    "digest",
    "user",
    "text",
    "history",
    "notes",
    "data",
    *_SOURCE,
)

_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_PACKED = [name for name in _STRINGS if name != "digest"] + ["arrival", "revision", "files"]


def table_in(folder: str) -> Table:
    return Table(folder, TABLE, schema)


@functools.cache
def schema() -> Any:
    import pyarrow as pa

    return pa.schema(
        [
            *(pa.field(name, pa.string(), nullable=False) for name in _STRINGS),
            pa.field("created_at", pa.timestamp("us", tz="UTC"), nullable=False),
            pa.field("arrival", pa.int64(), nullable=False),
            pa.field("changed", pa.int64(), nullable=False),
            pa.field("revision", pa.int32(), nullable=False),
            pa.field("files", pa.list_(pa.string())),
        ]
    )


def to_row(memory: Memory, changed: int) -> Row:
    return {
        **attrs.asdict(memory, recurse=False),
        **attrs.asdict(memory.source),
        "changed": changed,
        "digest": memory.digest(),
        "notes": "{}" if memory.notes is NO_NOTES else codec.encode(memory.notes).decode(),
        "history": codec.encode(list(memory.history)).decode() if memory.history else "[]",
    }


def from_row(row: Row) -> Memory:
    # Most short strings repeat across memories, all of which stay in this process.
    history = () if row["history"] == "[]" else json.loads(row["history"])
    return Memory(
        scope=sys.intern(row["scope"]),
        id=row["id"],
        kind=sys.intern(row["kind"]),
        user=row["user"],
        text=row["text"],
        created_at=row["created_at"],
        source=Source(**{name: sys.intern(row[name]) for name in _SOURCE}),
        files=tuple(map(sys.intern, row["files"])),
        status=Status(row["status"]),
        revision=row["revision"],
        history=tuple(codec.converter.structure(entry, Revision) for entry in history),
        notes=NO_NOTES if row["notes"] == "{}" else codec.decode(row["notes"], Notes, "a memory"),
        data=sys.intern(row["data"]),
        arrival=row["arrival"],
    )


def packed(memory: Memory) -> bytes:
    """For a snapshot, which only this very code reads."""
    row = to_row(memory, 0)
    cells = [str(row[name]) if name == "status" else row[name] for name in _PACKED]
    return marshal.dumps([*cells, (memory.created_at - _EPOCH) // _MICROSECOND])


def unpacked(data: bytes | memoryview) -> Memory:
    *cells, time = marshal.loads(data)
    return from_row(dict(zip(_PACKED, cells, strict=True), created_at=_EPOCH + time * _MICROSECOND))
