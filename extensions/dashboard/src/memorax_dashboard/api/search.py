"""Search results, and lists of the newest memories."""

from datetime import UTC, datetime, timedelta

from memorax import sdk
from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import PAGE_ROWS, Paged, rows_of

_DEEPEST = 200
_MAX_DAYS = 36_500


def search(query: Query) -> Paged:
    """The total is one more than is shown for as long as there is a next page."""
    words, offset = query.text("q"), query.number("offset")
    days = min(query.number("days"), _MAX_DAYS)
    found = query.project.search(
        words,
        limit=min(offset + PAGE_ROWS + 1, _DEEPEST),
        kind=query.text("kind"),
        client=query.text("client"),
        file=query.text("file"),
        since=datetime.now(UTC) - timedelta(days=days) if days else None,
        all_scopes=bool(query.text("everywhere")),
        explain=True,
        local=True,  # typing must spend none of a hosted account's quota
    )
    return Paged(rows=rows_of(query, found[offset:][:PAGE_ROWS], words), total=len(found))


def memories(query: Query) -> Paged:
    found = query.project.list(
        kinds=[query.text("kind")] if query.text("kind") else [],
        client=query.text("client"),
        session=query.text("session"),
        status=sdk.structure(query.text("status") or "active", sdk.Status),
        limit=PAGE_ROWS,
        offset=query.number("offset"),
    )
    return Paged(rows=rows_of(query, found.results), total=found.total)
