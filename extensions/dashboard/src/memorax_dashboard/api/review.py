"""Conflicting and stale memories, for the user to review."""

from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import Paged, row_of

_ROWS = 10


def conflicts(query: Query) -> Paged:
    pairs = query.project.conflicts()
    page = pairs[query.number("offset") :][:_ROWS]
    rows = [[row_of(old), row_of(new)] for old, new in page]
    return Paged(rows=rows, total=len(pairs), size=_ROWS)


def stale(query: Query) -> object:
    found = query.project.stale(limit=_ROWS, offset=query.number("offset"))
    rows = [row_of(memory) for memory in found.results]
    return {"rows": rows, "checked": found.checked, "total": found.total}
