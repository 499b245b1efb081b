"""A memory as a row of the table `memories`."""

import json
import sys

import attrs
import pyarrow as pa

from memorax.api.records import NO_NOTES, Notes, Revision, Source, Status
from memorax.settings import codec
from memorax.store.memory import Memory
from memorax.store.table import Row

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

SCHEMA = pa.schema(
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
        "notes": codec.encode(memory.notes).decode(),
        "history": codec.encode(list(memory.history)).decode(),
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
