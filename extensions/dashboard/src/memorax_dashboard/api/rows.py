"""Cut memories down to the rows of a paged list."""

import re
from collections.abc import Sequence
from datetime import datetime

import attrs

from memorax import sdk

PAGE_ROWS = 20
_TITLE_CHARACTERS, _EXCERPT_CHARACTERS, _LEAD_CHARACTERS = 160, 260, 60
_FILES = 3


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
    remarks: tuple[str, ...] = ()
    score: float = 0
    signals: dict[str, float] = attrs.field(factory=dict)


def row_of(memory: sdk.Summary, searched: str = "") -> Row:
    title = title_of(memory.text)
    rest = memory.text.strip().removeprefix(title.removesuffix("…"))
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
    )
    if isinstance(memory, sdk.Result):
        return attrs.evolve(row, remarks=memory.remarks, score=memory.score, signals=memory.signals)
    return row


def with_recent_history(record: sdk.Record) -> sdk.Record:
    return attrs.evolve(record, history=record.history[-PAGE_ROWS:])


def title_of(text: str) -> str:
    return clipped(text.strip().partition("\n")[0], _TITLE_CHARACTERS)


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
