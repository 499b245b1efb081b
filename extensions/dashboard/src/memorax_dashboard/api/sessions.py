"""Sessions, and what their prompts were told."""

import attrs

from memorax_dashboard.api.asking import PAGE_ROWS, Ask, Paged
from memorax_dashboard.api.rows import Summary


@attrs.frozen
class _Session:
    first: Summary
    last_at: str
    memories: int


@attrs.frozen
class _Sessions:
    sessions: list[_Session]
    total: int


def sessions(ask: Ask) -> Paged:
    found = ask.call("sessions", _Sessions, limit=PAGE_ROWS, offset=ask.number("offset"))
    rows: list[object] = [
        {"first": each.first.row(), "last_at": each.last_at, "memories": each.memories}
        for each in found.sessions
    ]
    return Paged(rows=rows, total=found.total)


@attrs.frozen(kw_only=True)
class Event:
    at: str
    step: str
    outcome: str
    client: str
    session: str
    detail: str
    memories: tuple[str, ...]
    prompt: str
    context: str


@attrs.frozen
class _Trace:
    events: list[Event]


def told(ask: Ask) -> object:
    events = ask.call(
        "trace",
        _Trace,
        session=ask.text("session"),
        steps=["recall", "notes"],
        before=ask.text("before") or None,
        limit=PAGE_ROWS + 1,
    ).events
    return {"events": events[::-1][:PAGE_ROWS], "more": len(events) > PAGE_ROWS}
