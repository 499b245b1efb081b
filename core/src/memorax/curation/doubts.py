"""Say what speaks against a memory: what came after it, and what the user decided."""

from memorax.api.records import PREFERENCE
from memorax.curation.preferences import standing
from memorax.recall.episodes import Episode, episode_around, is_rejected_plan, may_be_told
from memorax.recall.index import Index
from memorax.recall.reversals import is_plain_reversal, reversal_of


def doubts_about(index: Index, row: int) -> tuple[str, ...]:
    memory, episode = index.memories[row], episode_around(index, row)
    [step] = (step for step in episode.steps if step.row == row)
    doubts = {
        "unfinished": memory.notes.unfinished,
        "marked wrong": memory.notes.wrong,
        "answer rejected": step.rejected,
        "plan rejected": is_rejected_plan(index, memory),
        "overruled in this project": bool(index.overruling(memory)),
    }
    may_decide = index.is_knowledge[row] and not step.rejected
    if memory.kind == PREFERENCE:
        doubts["reversed later"] = _is_reversed_preference(index, row)
    elif may_decide and (later := reversal_of(index, episode)) is not None:
        # Of the whole episode, only the turn that made the choice.
        doubts["reversed later"] = is_plain_reversal(index, Episode((step,)), index.memories[later])
    return tuple(doubt for doubt, holds in doubts.items() if holds)


def _is_reversed_preference(index: Index, row: int) -> bool:
    told = [index.memories[each] for each in index.of_kind[PREFERENCE] if may_be_told(index, each)]
    return may_be_told(index, row) and index.memories[row] not in standing(told)
