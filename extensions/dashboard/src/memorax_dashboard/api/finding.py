"""Searching and browsing."""

from datetime import UTC, datetime, timedelta

from memorax_dashboard.api.asking import PAGE_ROWS, Ask, Paged
from memorax_dashboard.api.rows import Results

_DEEPEST = 200
_MAX_DAYS = 36_500


def search(ask: Ask) -> Paged:
    """The total is one more than is shown for as long as there is a next page."""
    query, offset, days = ask.text("q"), ask.number("offset"), min(ask.number("days"), _MAX_DAYS)
    found = ask.call(
        "search",
        Results,
        query=query,
        limit=min(offset + PAGE_ROWS + 1, _DEEPEST),
        kind=ask.text("kind"),
        client=ask.text("client"),
        file=ask.text("file"),
        since=(datetime.now(UTC) - timedelta(days=days)).isoformat() if days else None,
        all_scopes=bool(ask.text("everywhere")),
        explain=True,
        local=True,
    ).results
    return Paged(rows=[m.row(query) for m in found[offset:][:PAGE_ROWS]], total=len(found))


def memories(ask: Ask) -> Paged:
    found = ask.call(
        "list",
        Results,
        kinds=[ask.text("kind")] if ask.text("kind") else [],
        client=ask.text("client"),
        session=ask.text("session"),
        status=ask.text("status") or "active",
        limit=PAGE_ROWS,
        offset=ask.number("offset"),
    )
    return Paged(rows=[memory.row() for memory in found.results], total=found.total)
