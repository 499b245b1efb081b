"""Memories as responses show them."""

import json

import attrs

from memorax.api.memories import Changed, Summary
from memorax.api.records import PROCEDURE
from memorax.api.search import Result
from memorax.staleness.verdicts import Verdict
from memorax.store.memory import Memory


def summary_of(memory: Memory) -> Summary:
    return Summary(
        id=memory.id,
        scope=memory.scope,
        text=memory.whole_text,
        kind=memory.kind,
        created_at=memory.created_at,
        client=memory.source.client,
        author=memory.source.author,
        files=memory.files,
        path=_path_of(memory),
        data=json.loads(memory.data),
        revision=memory.revision,
        session=memory.source.session,
        links=memory.notes.links,
    )


def result_of(
    memory: Memory, score: float, verdict: Verdict, signals: dict[str, float] | None = None
) -> Result:
    remarks = (*memory.labels, *memory.circumstances, *verdict.remarks)
    remarks += ("marked wrong",) * memory.notes.wrong
    return Result(
        **attrs.asdict(summary_of(memory), recurse=False),
        score=round(score, 4),
        stale=verdict.stale,
        remarks=remarks,
        signals=signals or {},
    )


def as_changed(memories: list[Memory]) -> Changed:
    return Changed([summary_of(memory) for memory in memories])


def _path_of(memory: Memory) -> str:
    if memory.notes.document_of:
        return memory.files[0]
    return str(json.loads(memory.data).get("path", "")) if memory.kind == PROCEDURE else ""
