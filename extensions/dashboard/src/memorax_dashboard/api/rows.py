"""Cut memories down to the rows of a paged list."""

import re
from collections.abc import Sequence
from datetime import datetime

import attrs

from memorax import sdk
from memorax_dashboard.api.markdown import plain
from memorax_dashboard.api.query import Query

GLOBAL = "user"
PAGE_ROWS = 20
_TITLE_CHARACTERS, _EXCERPT_CHARACTERS, _LEAD_CHARACTERS = 160, 260, 60
_FILES = 3
_PARSED_CHARACTERS = 4000


@attrs.frozen(kw_only=True)
class Paged:
    rows: Sequence[object]
    total: int
    size: int = PAGE_ROWS


@attrs.frozen(kw_only=True)
class Row:
    id: str
    scope: str
    kind: str
    title: str
    excerpt: str
    created_at: datetime
    client: str
    session: str
    files: tuple[str, ...]
    status: sdk.Status = sdk.Status.ACTIVE
    doubts: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    score: float = 0
    signals: dict[str, float] = attrs.field(factory=dict)


def rows_of(query: Query, memories: Sequence[sdk.Summary], searched: str = "") -> list[Row]:
    """Each with what speaks against it, so that no list shows a rejected answer as sound."""
    doubts = doubts_of(query, memories)
    return [_row(memory, searched, doubts[memory.scope, memory.id]) for memory in memories]


def doubts_of(
    query: Query, memories: Sequence[sdk.Summary | sdk.Record]
) -> dict[tuple[str, str], tuple[str, ...]]:
    """By scope and id. What holds everywhere is judged in the page's project."""
    doubts: dict[tuple[str, str], tuple[str, ...]] = {}
    for scope in {memory.scope for memory in memories}:
        project = query.project if scope == GLOBAL else query.host.in_scope(scope)
        found = project.doubts([memory.id for memory in memories if memory.scope == scope])
        doubts |= {(scope, memory_id): each for memory_id, each in found.items()}
    return doubts


def record_rows(query: Query, records: Sequence[sdk.Record]) -> list[Row]:
    rows = rows_of(query, [_summary(record) for record in records])
    return [attrs.evolve(row, status=r.status) for row, r in zip(rows, records, strict=True)]


def _summary(record: sdk.Record) -> sdk.Summary:
    assert record.created_at, "only a record that is yet to be imported has no time"
    return sdk.Summary(
        id=record.id,
        scope=record.scope,
        text=record.whole_text,
        kind=record.kind,
        created_at=record.created_at,
        client=record.source.client,
        session=record.source.session,
        author=record.source.author,
        files=record.files,
        path="",
        data=record.data,
    )


def _row(memory: sdk.Summary, searched: str, doubts: tuple[str, ...]) -> Row:
    title, rest = _title_and_rest(memory.text)
    row = Row(
        id=memory.id,
        scope=memory.scope,
        kind=memory.kind,
        title=title,
        excerpt=_excerpt(rest, searched),
        created_at=memory.created_at,
        client=memory.client,
        session=memory.session,
        files=memory.files[:_FILES],
        doubts=doubts,
    )
    if isinstance(memory, sdk.Result):
        remarks = tuple(remark for remark in memory.remarks if remark not in doubts)
        return attrs.evolve(row, remarks=remarks, score=memory.score, signals=memory.signals)
    return row


def with_recent_history(record: sdk.Record) -> sdk.Record:
    return attrs.evolve(record, history=record.history[-PAGE_ROWS:])


def title_of(text: str) -> str:
    return _title_and_rest(text)[0]


def _title_and_rest(text: str) -> tuple[str, str]:
    """Without Markdown's signs. Only the beginning is parsed, since a list has many rows."""
    text = text.strip()
    text = (plain(text[:_PARSED_CHARACTERS]) + text[_PARSED_CHARACTERS:]).strip() or text
    title = clipped(text.partition("\n")[0], _TITLE_CHARACTERS)
    return title, text.removeprefix(title.removesuffix("…"))


def clipped(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    whole_words = text[:characters].rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > characters // 2 else text[:characters]}…"


def _excerpt(text: str, searched: str) -> str:
    """Begin just before the longest word of the query, if that would otherwise be cut off."""
    words = sorted(re.findall(r"\w{3,}", searched)[:10], key=len, reverse=True)
    places = (re.search(re.escape(word), text, re.IGNORECASE) for word in words)
    if (found := next(filter(None, places), None)) and found.end() > _EXCERPT_CHARACTERS // 2:
        start = max(found.start() - _LEAD_CHARACTERS, 0)
        text = "…" + text[max(text.find(" ", start, found.start()) + 1, start) :]
    return clipped(" ".join(text[: 4 * _EXCERPT_CHARACTERS].split()), _EXCERPT_CHARACTERS)
