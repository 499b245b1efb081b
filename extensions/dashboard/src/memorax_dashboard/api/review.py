"""Conflicting and stale memories, for the user to review."""

from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import Paged, rows_of

_ROWS = 10


def conflicts(query: Query) -> Paged:
    pairs = query.project.conflicts()
    page = pairs[query.number("offset") :][:_ROWS]
    rows = rows_of(query, [memory for pair in page for memory in pair])
    return Paged(rows=list(zip(rows[::2], rows[1::2], strict=True)), total=len(pairs), size=_ROWS)


def stale(query: Query) -> object:
    found = query.project.stale(limit=_ROWS, offset=query.number("offset"))
    rows = rows_of(query, found.results)
    return {"rows": rows, "checked": found.checked, "total": found.total}
