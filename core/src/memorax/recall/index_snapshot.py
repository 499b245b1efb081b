"""An index and its shelf as the sections of a snapshot's base, and back."""

import marshal
from array import array
from collections.abc import Sequence
from typing import Any

from memorax.recall.blends import Blends
from memorax.recall.index import Index
from memorax.store import rows
from memorax.store.lazy_list import LazyList, joined, split
from memorax.store.memory import Memory
from memorax.store.shelf import Shelf
from memorax.store.snapshots import Snapshot

_KEYWORDS = ("words", "request_words", "path_words", "foreign_words")
_FLAGS = ("listed", "asks", "is_filler", "is_knowledge", "embedded")
_NUMBERS = ("log_length", "time", "branch")
_PLAIN = ("unembedded", "rows", "earlier", "document_rows", "imported_rows", "echo_rows", "linking")


def sections_of(index: Index, scope: str, shelf: Shelf) -> dict[str, Sequence[Any]]:
    """The rows are the index's, and then the forgotten memories, which only the shelf has."""
    memories: list[Memory] = list(index.memories)
    numbers = {}
    for key, memory in shelf.items():
        if (row := index.rows.get(scope, {}).get(key)) is None:
            row = len(memories)
            memories.append(memory)
        numbers[key] = row
    packed, row_bounds = joined(map(rows.packed, memories))
    vectors, vector_bounds = joined(index.vectors)
    state = {name: getattr(index, name) for name in _PLAIN}
    state |= {name: bytes(getattr(index, name)) for name in (*_FLAGS, *_NUMBERS)}
    state["of_kind"] = {kind: each.tobytes() for kind, each in index.of_kind.items()}
    state |= {"threads": index.threads.state(), "habits": index.habits.state()}
    sections: dict[str, Sequence[Any]] = {
        "shelf": [marshal.dumps(numbers)],
        "index": [marshal.dumps(state)],
        "unembedded": [marshal.dumps(len(index.unembedded))],
        "rows": [packed],
        "row bounds": [row_bounds],
        "vectors": [vectors],
        "vector bounds": [vector_bounds],
        "blends": index.blends.parts(),
    }
    for name in _KEYWORDS:
        sections |= getattr(index, name).sections(name)
    return sections


def index_of(snapshot: Snapshot) -> Index:
    state = snapshot.value("index")
    index = Index(LazyList(len(state["listed"]), snapshot.memories.__getitem__))
    for name in _PLAIN:
        setattr(index, name, state[name])
    for name in _FLAGS:
        getattr(index, name).extend(state[name])
    for name in _NUMBERS:
        getattr(index, name).frombytes(state[name])
    for name in _KEYWORDS:
        getattr(index, name).rest_on(snapshot, name)
    index.of_kind = {kind: array("i", each) for kind, each in state["of_kind"].items()}
    index.threads.restore(state["threads"])
    index.habits.restore(state["habits"])
    index.vectors = split(snapshot["vectors"], snapshot["vector bounds"], bytes)
    index.blends = Blends(snapshot["blends"])
    return index
