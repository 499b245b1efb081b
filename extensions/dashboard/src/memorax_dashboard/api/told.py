"""The trace as moments: a prompt, command, file or start, each with all that it was told."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import attrs

from memorax import sdk
from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import GLOBAL, PAGE_ROWS, Row, record_rows

# Those that are folded into a moment, or follow one, count too.
_EVENTS, _LATER_EVENTS = 5 * PAGE_ROWS, 500
_ONE_HOOK = timedelta(seconds=5)
_OCCASIONS = {
    ("recall", "injected"): "prompt",
    ("recall", "silent"): "prompt",
    ("notes", "injected"): "prompt",
    ("notes", "briefed"): "start",
    ("notes", "delegated"): "subagent",
    ("lesson", "injected"): "command",
    ("file", "injected"): "file",
}


@attrs.frozen(kw_only=True)
class _Item:
    role: str
    """quote, pointer, lesson or note."""
    row: Row
    sequel: str
    """What came of it: opened, worked, failed, or nothing known."""


@attrs.frozen(kw_only=True)
class _Moment:
    occasion: str
    event: sdk.TraceEvent
    notes: list[str]
    """The titles of what extensions added."""
    items: list[_Item]


def told(query: Query) -> object:
    session, before = query.text("session"), query.text("before")
    events = query.project.trace(
        session=session,
        steps=sorted({step for step, _ in _OCCASIONS}),
        before=sdk.structure(before, datetime) if before else None,
        limit=_EVENTS,
    )
    groups = _by_hook(events)[::-1]
    shown = groups[:PAGE_ROWS]
    rows = _rows(query, {id_ for group in shown for event in group for id_ in event.memories})
    later = query.project.trace(session=session, steps=["pointer", "lesson"], limit=_LATER_EVENTS)
    moments = [_moment(group, rows, later) for group in shown]
    return {"moments": moments, "more": len(groups) > PAGE_ROWS or len(events) == _EVENTS}


def _by_hook(events: Iterable[sdk.TraceEvent]) -> list[list[sdk.TraceEvent]]:
    """The notes that a prompt was given are traced just after its recall."""
    groups: list[list[sdk.TraceEvent]] = []
    prompts: dict[str, list[sdk.TraceEvent]] = {}
    for event in events:
        if occasion := _OCCASIONS.get((event.step, event.outcome)):
            is_addition = (event.step, occasion) == ("notes", "prompt")
            group = prompts.pop(event.session, None) if is_addition else None
            if group and event.at - group[0].at < _ONE_HOOK:
                group.append(event)
            else:
                groups.append([event])
            if event.step == "recall":
                prompts[event.session] = groups[-1]
    return groups


def _rows(query: Query, ids: set[str]) -> dict[str, Row]:
    """The project's own comes last, and so wins where a global one has its id."""
    keys = [(scope, id_) for scope in dict.fromkeys((GLOBAL, query.text("scope"))) for id_ in ids]
    return {row.id: row for row in record_rows(query, query.project.fetch(keys))}


def _moment(
    group: list[sdk.TraceEvent], rows: dict[str, Row], later: list[sdk.TraceEvent]
) -> _Moment:
    first = group[0]
    items = [
        _Item(role=_role(event, id_), row=rows[id_], sequel=_sequel(event, id_, later))
        for event in group
        for id_ in event.memories
        if id_ in rows
    ]
    notes = [title for each in group if each.step == "notes" for title in each.detail.split("; ")]
    return _Moment(
        occasion=_OCCASIONS[first.step, first.outcome], event=first, notes=notes, items=items
    )


def _role(event: sdk.TraceEvent, memory_id: str) -> str:
    if event.step in ("recall", "file"):
        return "quote" if memory_id in event.quoted else "pointer"
    return "lesson" if event.step == "lesson" else "note"


def _sequel(told: sdk.TraceEvent, memory_id: str, later: list[sdk.TraceEvent]) -> str:
    step = {"pointer": "pointer", "lesson": "lesson"}.get(_role(told, memory_id))
    for event in later:
        is_its_own = (event.step, event.session) == (step, told.session) and event.at > told.at
        if is_its_own and memory_id in event.memories and not event.quoted:
            return event.outcome
    return ""
