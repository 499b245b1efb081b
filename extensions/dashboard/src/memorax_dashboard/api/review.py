"""What waits for the user's decision."""

import attrs

from memorax_dashboard.api.asking import Ask, Paged
from memorax_dashboard.api.rows import Summary

_ROWS = 10


@attrs.frozen
class _Conflicts:
    conflicts: list[tuple[Summary, Summary]]


def conflicts(ask: Ask) -> Paged:
    pairs = ask.call("conflicts", _Conflicts).conflicts
    page = pairs[ask.number("offset") :][:_ROWS]
    return Paged(rows=[[old.row(), new.row()] for old, new in page], total=len(pairs), size=_ROWS)


@attrs.frozen
class _Stale:
    results: list[Summary]
    checked: int
    total: int


def stale(ask: Ask) -> object:
    found = ask.call("stale", _Stale, limit=_ROWS, offset=ask.number("offset"))
    rows = [memory.row() for memory in found.results]
    return {"rows": rows, "checked": found.checked, "total": found.total}
