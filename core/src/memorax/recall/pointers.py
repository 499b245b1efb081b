"""A memory in one line: enough for an agent to decide whether to open it."""

import re

import attrs

from memorax.recall import cues
from memorax.recall.episodes import episode_around, may_be_told
from memorax.recall.index import Index
from memorax.recall.lines import inert, main_files, users_words, without_orders
from memorax.recall.selection import Choice
from memorax.recall.subject import Subject
from memorax.store.memory import Memory
from memorax.text.display import cut
from memorax.text.terms import terms

_TITLE_CHARACTERS, _SAVED_CHARACTERS = 60, 240
_LEAST_TERMS = 3
_MARKUP = re.compile(r"(?m)^[#>*\s-]+|\*\*")


def pointer(index: Index, subject: Subject, choice: Choice) -> str:
    memory = choice.main.memory
    remarks = [*memory.labels, *["stale"] * choice.verdict.stale]
    remarks += [f"may be reversed by {choice.reversed_by}"] * bool(choice.reversed_by)
    remarks += memory.authorship
    title = cut(inert(_title(index, choice)), _TITLE_CHARACTERS) or memory.kind
    if memory.is_saved:
        title = cut(inert(memory.text), _SAVED_CHARACTERS)  # half a rule may say the opposite
    files = main_files(
        [memory, *(step.memory for step in choice.episode.standing)], subject.emphasis
    )
    parts = (memory.id, f"{memory.created_at:%Y-%m-%d}", *remarks, title, files)
    return f"- {cut(inert(' · '.join(filter(None, parts))), 400)}\n"


def _title(index: Index, choice: Choice) -> str:
    """The plan, or the latest request that is more than "go ahead", or else the answer's start."""
    memory, steps = choice.hit.memory, choice.episode.steps
    plan = _plan_of(index, choice.main.memory)
    earlier = [step.memory for step in reversed(steps) if step.memory.order <= memory.order]
    for request in (users_words(turn, index.habits) for turn in ([] if plan else earlier)):
        if len(terms(request)) >= _LEAST_TERMS and not (
            cues.is_small_talk(request) or cues.rejects(request)
        ):
            return request
    opening = (plan or choice.main.memory).text[:400]
    return without_orders(_MARKUP.sub("", opening))


def _plan_of(index: Index, turn: Memory) -> Memory | None:
    session = index.threads.members.get(turn.source.session, ())
    rows = (row for row in session if index.memories[row].notes.approved_in == turn.id)
    return next((index.memories[row] for row in rows if may_be_told(index, row)), None)


def as_opened(index: Index, memory: Memory) -> Memory:
    """Give a memory for an agent to read, with what came of it if it did not stand."""
    notes = ["This was marked wrong."] if memory.notes.wrong else []
    if memory.notes.unfinished:
        notes.append("This turn did not finish.")
    if memory.user and (row := index.row_of(memory.scope, memory.id)) is not None:
        steps = episode_around(index, row).steps
        own, *later = (
            step for step in steps if step.row == row or step.memory.order > memory.order
        )
        if own.rejected:
            notes.append("The user rejected this answer.")
        notes += [
            f"Then, in {step.memory.id}, the user said: {users_words(step.memory)}"
            for step in later
            if step.is_correction
        ]
    parts = [*(f"({note})" for note in notes), memory.text]
    if plan := _plan_of(index, memory):
        parts.append(f"\nThe plan that the user approved ({plan.id}):\n{plan.text}")
    return attrs.evolve(memory, text="\n".join(parts).strip()) if len(parts) > 1 else memory
