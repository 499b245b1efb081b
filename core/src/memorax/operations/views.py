"""Memories as responses show them."""

from datetime import datetime
from typing import Self

import attrs

from memorax.store.memory import Memory


@attrs.frozen(kw_only=True)
class Summary:
    id: str
    text: str
    kind: str
    created_at: datetime
    client: str
    files: tuple[str, ...]

    @classmethod
    def of(cls, memory: Memory) -> "Summary":
        return Summary(
            id=memory.id,
            text=memory.whole_text,
            kind=memory.kind,
            created_at=memory.created_at,
            client=memory.source.client,
            files=memory.files,
        )


@attrs.frozen(kw_only=True)
class Result(Summary):
    score: float
    stale: bool

    @classmethod
    def scored(cls, memory: Memory, score: float, *, stale: bool) -> Self:
        summary = attrs.asdict(Summary.of(memory), recurse=False)
        return cls(**summary, score=round(score, 4), stale=stale)
