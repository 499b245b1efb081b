"""Sessions, and what their prompts were told."""

from datetime import datetime

from memorax import sdk
from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import PAGE_ROWS, Paged, row_of


def sessions(query: Query) -> Paged:
    found = query.project.sessions(limit=PAGE_ROWS, offset=query.number("offset"))
    rows = [
        {"first": row_of(each.first), "last_at": each.last_at, "memories": each.memories}
        for each in found.sessions
    ]
    return Paged(rows=rows, total=found.total)


def told(query: Query) -> object:
    before = query.text("before")
    events = query.project.trace(
        session=query.text("session"),
        steps=["recall", "notes"],
        before=sdk.structure(before, datetime) if before else None,
        limit=PAGE_ROWS + 1,
    )
    return {"events": events[::-1][:PAGE_ROWS], "more": len(events) > PAGE_ROWS}
