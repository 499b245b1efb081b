"""Memories as the backend gives them, and cut down to a row of a list."""

import re

import attrs

_TITLE_CHARACTERS, _EXCERPT_CHARACTERS, _LEAD_CHARACTERS = 160, 260, 60
_FILES = 3


@attrs.frozen(kw_only=True)
class Link:
    relation: str
    kind: str
    target: str


@attrs.frozen(kw_only=True)
class Row:
    id: str
    scope: str
    kind: str
    title: str
    excerpt: str
    created_at: str
    client: str
    session: str
    files: tuple[str, ...]
    remarks: tuple[str, ...]
    score: float
    signals: dict[str, float]


@attrs.frozen(kw_only=True)
class Summary:
    """An entry of a list or, with the fields that have defaults, a result of a search."""

    id: str
    scope: str
    kind: str
    text: str
    created_at: str
    client: str
    session: str
    files: tuple[str, ...]
    data: dict[str, object]
    revision: int
    links: list[Link]
    remarks: tuple[str, ...] = ()
    score: float = 0
    signals: dict[str, float] = attrs.field(factory=dict)
    because: str = ""

    def row(self, query: str = "") -> Row:
        title = title_of(self.text)
        rest = self.text.strip().removeprefix(title.removesuffix("…"))
        return Row(
            id=self.id,
            scope=self.scope,
            kind=self.kind,
            title=title,
            excerpt=_excerpt(rest, query),
            created_at=self.created_at,
            client=self.client,
            session=self.session,
            files=self.files[:_FILES],
            remarks=self.remarks,
            score=self.score,
            signals=self.signals,
        )


@attrs.frozen
class Results:
    results: list[Summary]
    total: int = 0


def title_of(text: str) -> str:
    return clipped(text.strip().partition("\n")[0], _TITLE_CHARACTERS)


def clipped(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    whole_words = text[:characters].rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > characters // 2 else text[:characters]}…"


def _excerpt(text: str, query: str) -> str:
    """Begin just before the longest word of the query, if that would otherwise be cut off."""
    words = sorted(re.findall(r"\w{3,}", query)[:10], key=len, reverse=True)
    places = (re.search(re.escape(word), text, re.IGNORECASE) for word in words)
    if (found := next(filter(None, places), None)) and found.end() > _EXCERPT_CHARACTERS // 2:
        start = max(found.start() - _LEAD_CHARACTERS, 0)
        text = "…" + text[max(text.find(" ", start, found.start()) + 1, start) :]
    return clipped(" ".join(text[: 4 * _EXCERPT_CHARACTERS].split()), _EXCERPT_CHARACTERS)
