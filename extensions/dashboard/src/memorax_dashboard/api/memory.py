"""One memory, and what a memory, file or symbol is linked with."""

from collections.abc import Iterator

import attrs

from memorax import sdk
from memorax_dashboard.api import markdown
from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import (
    GLOBAL,
    PAGE_ROWS,
    Paged,
    doubts_of,
    title_of,
    with_recent_history,
)

_NEIGHBOURS_PER_PAGE = 16
_MOST_CONCERNED = 200


@attrs.frozen
class _Node:
    kind: str
    """memory, file or symbol."""
    target: str
    title: str
    relation: str = ""
    is_incoming: bool = False
    memory_kind: str = ""
    doubts: tuple[str, ...] = ()


def memory(query: Query) -> object:
    why = query.project.why(query.text("id"))
    around = list(_around_memory(query, why))
    record, title = why.memory, _title(why.memory)
    return {
        "record": with_recent_history(record),
        "title": title,
        "asked": markdown.tokens(record.user),
        "said": markdown.tokens(record.assistant or _below(title, record.text)),
        "doubts": doubts_of(query, [record])[record.scope, record.id],
        "place": _place_in_session(query, record),
        "remarks": why.remarks,
        "links": Paged(rows=_doubted(query, around[:PAGE_ROWS]), total=len(around)),
        "uses": Paged(
            rows=[attrs.evolve(use, context="") for use in why.uses[::-1][:PAGE_ROWS]],
            total=len(why.uses),
        ),
    }


def _below(title: str, text: str) -> str:
    """Leave out a first line that the heading shows whole."""
    first, _, rest = text.partition("\n")
    is_heading = first.lstrip("# ").strip() == title and rest.strip()
    return rest if is_heading else text


def _place_in_session(query: Query, record: sdk.Record) -> object:
    source = record.source
    ids = query.project.session(source.client, source.session).ids if source.session else []
    if record.id not in ids:
        return None
    place = ids.index(record.id)
    previous, _, following = ["", *ids, ""][place : place + 3]
    return {"number": place + 1, "total": len(ids), "previous": previous, "next": following}


def links(query: Query) -> object:
    kind, target = query.text("kind"), query.text("target")
    if kind == "memory":
        why = query.project.why(target)
        centre = _Node(kind, why.memory.id, _title(why.memory), memory_kind=why.memory.kind)
        around = list(_around_memory(query, why))
    else:
        centre = _Node(kind, target, target)
        around = list(
            _around_symbol(query, target) if kind == "symbol" else _around_file(query, target)
        )
    page = around[query.number("offset") :][:_NEIGHBOURS_PER_PAGE]
    centre, *page = _doubted(query, [centre, *page])
    paged = Paged(rows=page, total=len(around), size=_NEIGHBOURS_PER_PAGE)
    return {"centre": centre, "around": paged}


def _doubted(query: Query, nodes: list[_Node]) -> list[_Node]:
    doubts = query.project.doubts([node.target for node in nodes if node.kind == "memory"])
    return [attrs.evolve(node, doubts=doubts.get(node.target, ())) for node in nodes]


def _title(record: sdk.Record) -> str:
    return title_of(record.user or record.text)


def _node(memory: sdk.Summary, relation: str, *, is_incoming: bool = True) -> _Node:
    return _Node("memory", memory.id, title_of(memory.text), relation, is_incoming, memory.kind)


def _around_memory(query: Query, why: sdk.Why) -> Iterator[_Node]:
    record, notes = why.memory, why.memory.notes
    for linked in query.project.links(record.id):
        yield _node(linked.memory, linked.relation, is_incoming=linked.is_incoming)
    ids = filter(None, (notes.successor, *notes.overrules, *why.replaces[:_MOST_CONCERNED]))
    keys = [(scope, id_) for id_ in ids for scope in {query.text("scope"), GLOBAL}]
    for other in query.project.fetch(keys):
        if other.status is not sdk.Status.FORGOTTEN:
            is_older = other.id != notes.successor
            relation = "overruled_by" if other.id in notes.overrules else "superseded_by"
            yield _Node("memory", other.id, _title(other), relation, is_older, other.kind)
    # Later entries win, so a link's own relation replaces the general one.
    code = {
        ("file", path): "concerns" for path in (*record.files, *(a.path for a in notes.anchors))
    }
    code |= {("symbol", f"{a.path}:{s.name}"): "names" for a in notes.anchors for s in a.symbols}
    code |= {(to.kind, to.target): to.relation for to in notes.links if to.kind != "memory"}
    for (kind, target), relation in code.items():
        yield _Node(kind, target, target, relation)


def _relation(memory: sdk.Summary, target: str) -> str:
    return next((link.relation for link in memory.links if link.target == target), "")


def _around_file(query: Query, path: str) -> Iterator[_Node]:
    for found in query.project.concerning(paths=[path], limit=_MOST_CONCERNED):
        yield _node(found, _relation(found, path) or "concerns")


def _around_symbol(query: Query, target: str) -> Iterator[_Node]:
    path, _, name = target.rpartition(":")
    symbols = [sdk.Definition(path, name)]
    yield _Node("file", path, path, "in")
    for found in query.project.concerning(paths=[path], symbols=symbols, limit=_MOST_CONCERNED):
        if relation := _relation(found, target) or "names" * (found.because == name):
            yield _node(found, relation)
