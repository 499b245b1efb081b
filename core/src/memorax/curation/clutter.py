"""Find what only takes up room: repeated memories, and filler."""

import re

from memorax.api.records import Status
from memorax.curation.changes import ended
from memorax.recall.episodes import episode_around
from memorax.recall.index import Index
from memorax.recall.links import neighbours
from memorax.store.concurrency import paced
from memorax.store.memory import COMMIT, FACT, TURN, Memory


def _wording(memory: Memory) -> tuple[str, ...]:
    # Operators and signs count: "x > 1" is not "x < 1".
    text = re.sub(r"[.,!;:](?!\S)", "", memory.whole_text.casefold())
    return (" ".join(text.split()), *sorted(memory.files))


def _carries_an_episode(index: Index, row: int) -> bool:
    """A "nope" is filler, but without it a rejected answer would pass for a good one."""
    steps = episode_around(index, row).steps
    return any(step.row == row and (step.rejected or step.is_correction) for step in steps)


async def clutter(index: Index, scope: str) -> list[Memory]:
    """Give the memories to archive, as they will be. A duplicate names the one that stays."""
    rows = [row for row, m in enumerate(index.memories) if index.listed[row] and m.scope == scope]
    # Two tasks may well have the same words. What an extension's kinds mean is not known here.
    rows = [row for row in rows if index.memories[row].kind in (TURN, FACT, COMMIT)]
    rows.sort(key=lambda r: (index.memories[r].notes.pinned, index.memories[r].order), reverse=True)
    kept: dict[tuple[str, ...], str] = {}
    archived = []
    async for row in paced(rows):
        memory = index.memories[row]
        first = kept.setdefault(_wording(memory), memory.id)
        is_filler = index.is_filler[row] and (memory.kind == TURN or memory.source.session)
        is_valued = memory.notes.pinned or memory.notes.useful or memory.notes.managed
        is_valued = is_valued or any(neighbours(index, memory))
        if (is_filler or first != memory.id) and not (is_valued or _carries_an_episode(index, row)):
            archived.append(ended(memory, Status.ARCHIVED, "" if is_filler else first))
    return archived
