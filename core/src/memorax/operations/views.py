"""Memories as responses show them."""

import json
from datetime import datetime
from typing import Self

import attrs

from memorax.staleness.judging import Verdict
from memorax.store.memory import Link, Memory


@attrs.frozen(kw_only=True)
class Summary:
    id: str
    scope: str
    text: str
    kind: str
    created_at: datetime
    client: str
    author: str
    files: tuple[str, ...]
    path: str
    """The file that it is, if it is a document."""
    data: dict[str, object]
    revision: int = 1
    session: str = ""
    links: tuple[Link, ...] = ()

    @classmethod
    def of(cls, memory: Memory) -> "Summary":
        return Summary(
            id=memory.id,
            scope=memory.scope,
            text=memory.whole_text,
            kind=memory.kind,
            created_at=memory.created_at,
            client=memory.source.client,
            author=memory.source.author,
            files=memory.files,
            path=memory.files[0] if memory.notes.document_of else "",
            data=json.loads(memory.data),
            revision=memory.revision,
            session=memory.source.session,
            links=memory.notes.links,
        )


@attrs.frozen(kw_only=True)
class Result(Summary):
    score: float
    stale: bool
    remarks: tuple[str, ...]
    signals: dict[str, float]

    @classmethod
    def scored(
        cls, memory: Memory, score: float, verdict: Verdict, signals: dict[str, float] | None = None
    ) -> Self:
        remarks = (*memory.labels, *memory.circumstances, *verdict.remarks)
        remarks += ("marked wrong",) * memory.notes.wrong
        remarks += (f"shared by {memory.source.author}",) * bool(memory.source.author)
        summary = attrs.asdict(Summary.of(memory), recurse=False)
        return cls(
            **summary,
            score=round(score, 4),
            stale=verdict.stale,
            remarks=remarks,
            signals=signals or {},
        )


@attrs.frozen
class Changed:
    memories: list[Summary]

    @classmethod
    def of(cls, memories: list[Memory]) -> "Changed":
        return cls([Summary.of(memory) for memory in memories])
