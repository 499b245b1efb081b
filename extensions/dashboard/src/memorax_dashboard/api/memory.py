"""One memory, and what a memory, file or symbol is linked with."""

from collections.abc import Iterator

import attrs

from memorax_dashboard.api.asking import PAGE_ROWS, Ask, Paged
from memorax_dashboard.api.rows import Link, Results, Summary, title_of
from memorax_dashboard.api.sessions import Event

_NEIGHBOURS_PER_PAGE = 16
_MOST_CONCERNED = 200


@attrs.frozen
class _Symbol:
    name: str


@attrs.frozen(kw_only=True)
class _Anchor:
    path: str
    symbols: list[_Symbol]


@attrs.frozen(kw_only=True)
class _Notes:
    anchors: list[_Anchor] = attrs.field(factory=list)
    links: list[Link] = attrs.field(factory=list)
    pinned: bool = False
    wrong: bool = False
    document_of: str = ""
    successor: str = ""


@attrs.frozen(kw_only=True)
class Record:
    id: str
    scope: str
    kind: str
    created_at: str
    text: str
    user: str
    assistant: str
    files: tuple[str, ...]
    source: dict[str, str]
    status: str
    revision: int
    history: list[dict[str, str]]
    notes: _Notes
    data: dict[str, object]

    @property
    def title(self) -> str:
        return title_of(self.user or self.text)

    def with_recent_history(self) -> "Record":
        return attrs.evolve(self, history=self.history[-PAGE_ROWS:])


@attrs.frozen
class Records:
    records: list[Record]


@attrs.frozen(kw_only=True)
class _Why:
    memory: Record
    remarks: tuple[str, ...]
    replaces: list[str]
    uses: list[Event]


@attrs.frozen(kw_only=True)
class _Linked:
    relation: str
    is_incoming: bool
    memory: Summary


@attrs.frozen
class _Links:
    linked: list[_Linked]


@attrs.frozen
class _Node:
    kind: str
    """memory, file or symbol."""
    target: str
    title: str
    relation: str = ""
    is_incoming: bool = False
    memory_kind: str = ""


def memory(ask: Ask) -> object:
    why = ask.call("why", _Why, id=ask.text("id"))
    around = list(_around_memory(ask, why))
    return {
        "record": why.memory.with_recent_history(),
        "title": why.memory.title,
        "remarks": why.remarks,
        "links": Paged(rows=[*around[:PAGE_ROWS]], total=len(around)),
        "uses": Paged(
            rows=[attrs.evolve(use, context="") for use in why.uses[::-1][:PAGE_ROWS]],
            total=len(why.uses),
        ),
    }


def links(ask: Ask) -> object:
    kind, target = ask.text("kind"), ask.text("target")
    if kind == "memory":
        why = ask.call("why", _Why, id=target)
        centre = _Node(kind, why.memory.id, why.memory.title, memory_kind=why.memory.kind)
        around = list(_around_memory(ask, why))
    else:
        centre = _Node(kind, target, target)
        around = list(
            _around_symbol(ask, target) if kind == "symbol" else _around_file(ask, target)
        )
    page = around[ask.number("offset") :][:_NEIGHBOURS_PER_PAGE]
    paged = Paged(rows=[*page], total=len(around), size=_NEIGHBOURS_PER_PAGE)
    return {"centre": centre, "around": paged}


def _node(memory: Summary, relation: str, *, is_incoming: bool = True) -> _Node:
    return _Node("memory", memory.id, title_of(memory.text), relation, is_incoming, memory.kind)


def _around_memory(ask: Ask, why: _Why) -> Iterator[_Node]:
    record, notes = why.memory, why.memory.notes
    for linked in ask.call("links", _Links, id=record.id).linked:
        yield _node(linked.memory, linked.relation, is_incoming=linked.is_incoming)
    ids = filter(None, (notes.successor, *why.replaces[:_MOST_CONCERNED]))
    keys = [(scope, id_) for id_ in ids for scope in {ask.text("scope"), "user"}]
    for other in ask.call("fetch", Records, keys=keys).records:
        if other.status != "forgotten":
            is_older = other.id != notes.successor
            yield _Node("memory", other.id, other.title, "superseded_by", is_older, other.kind)
    # Later entries win, so a link's own relation replaces the general one.
    code = {
        ("file", path): "concerns" for path in (*record.files, *(a.path for a in notes.anchors))
    }
    code |= {("symbol", f"{a.path}:{s.name}"): "names" for a in notes.anchors for s in a.symbols}
    code |= {(to.kind, to.target): to.relation for to in notes.links if to.kind != "memory"}
    for (kind, target), relation in code.items():
        yield _Node(kind, target, target, relation)


def _relation(memory: Summary, target: str) -> str:
    return next((link.relation for link in memory.links if link.target == target), "")


def _around_file(ask: Ask, path: str) -> Iterator[_Node]:
    for found in ask.call("concerning", Results, paths=[path], limit=_MOST_CONCERNED).results:
        yield _node(found, _relation(found, path) or "concerns")


def _around_symbol(ask: Ask, target: str) -> Iterator[_Node]:
    path, _, name = target.rpartition(":")
    about = {"paths": [path], "symbols": [{"path": path, "name": name}]}
    yield _Node("file", path, path, "in")
    for found in ask.call("concerning", Results, **about, limit=_MOST_CONCERNED).results:
        if relation := _relation(found, target) or "names" * (found.because == name):
            yield _node(found, relation)
