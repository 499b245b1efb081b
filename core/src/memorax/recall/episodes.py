"""A request with its follow-ups: the unit of recall.

The first answer to an error is often wrong, and matches that error best. So a hit is never judged
or shown alone, but with how the exchange went on. Episodes are found around a hit when it is
needed, since the next turn can still change one.
"""

import enum
import itertools
from collections import deque

import attrs

from memorax.recall import cues, pastes
from memorax.recall.index import Index
from memorax.store.memory import Memory
from memorax.text.terms import terms

_MAX_TURNS_EACH_WAY = 12
_SAME_SUBJECT = 0.42
# With a phrase such as "still failing", less likeness is proof enough.
_NEAR_SUBJECT = 0.25
_FEW_TERMS = 4
_OPENING = 400


@attrs.frozen(kw_only=True)
class Step:
    row: int
    memory: Memory
    rejected: bool
    """The next turn says that this answer did not hold."""
    is_correction: bool
    """This turn puts the one before it right."""


@attrs.frozen
class Episode:
    steps: tuple[Step, ...]

    @property
    def rows(self) -> set[int]:
        return {step.row for step in self.steps}

    @property
    def standing(self) -> list[Step]:
        return [step for step in self.steps if not step.rejected]


class _Link(enum.Enum):
    """How a turn stands to the one before it."""

    NONE = enum.auto()
    FOLLOWS = enum.auto()
    CORRECTS = enum.auto()
    REJECTS = enum.auto()


def _link(index: Index, earlier: int, later: int) -> _Link:
    before, memory = index.memories[earlier], index.memories[later]
    if not (before.user and memory.user):
        return _Link.NONE
    reading = pastes.read(memory.user)
    typed, words = reading.typed, terms(reading.gist)
    likeness = index.likeness(earlier, later)
    same_files = not set(before.files).isdisjoint(memory.files)
    is_near = same_files or len(words) <= _FEW_TERMS or likeness is None or likeness > _NEAR_SUBJECT
    is_new_request = cues.asks_for_more(typed) or cues.leans_on_the_last_prompt(typed)

    is_content = cues.accepts(typed) and not cues.objects(typed)
    complains = cues.rejects(typed) and not is_new_request and not is_content
    same_error = reading.headline and reading.headline == pastes.read(before.user).headline
    if same_error or (is_near and (complains or cues.retracts(memory.text[:_OPENING]))):
        return _Link.REJECTS
    if cues.is_small_talk(reading.gist):
        return _Link.FOLLOWS
    if is_new_request:
        return _Link.NONE
    if is_near and cues.corrects(typed) and len(words) > _FEW_TERMS:
        return _Link.CORRECTS
    # An answer that changed nothing was a proposal, and "go with the second" takes it up.
    takes_up = not before.files and memory.files and len(words) < _FEW_TERMS
    if takes_up or same_files or likeness is None or likeness > _SAME_SUBJECT:
        return _Link.FOLLOWS
    return _Link.NONE


def episode_around(index: Index, row: int) -> Episode:
    rows, links = deque([row]), deque[_Link]()
    for earlier in itertools.islice(index.threads.before(row), _MAX_TURNS_EACH_WAY):
        if (link := _link(index, earlier, rows[0])) is _Link.NONE:
            break
        rows.appendleft(earlier)
        links.appendleft(link)
    for later in itertools.islice(index.threads.after(row), _MAX_TURNS_EACH_WAY):
        if (link := _link(index, rows[-1], later)) is _Link.NONE:
            break
        rows.append(later)
        links.append(link)
    steps = (
        Step(
            row=each,
            memory=index.memories[each],
            rejected=leaving is _Link.REJECTS,
            is_correction=arriving in (_Link.CORRECTS, _Link.REJECTS),
        )
        for each, arriving, leaving in zip(rows, (None, *links), (*links, None), strict=True)
    )
    telling = (s for s in steps if s.row == row or s.is_correction or not index.is_filler[s.row])
    return Episode(tuple(s for s in telling if s.row == row or may_be_told(index, s.row)))


def may_be_told(index: Index, row: int) -> bool:
    """An unfinished turn holds a wish, which nothing shows to have come true."""
    memory = index.memories[row]
    is_muted = any(_is_struck(index, memory.scope, other) for other in memory.notes.muted_by)
    return bool(index.listed[row]) and not (
        memory.notes.wrong or memory.notes.unfinished or is_muted
    )


def is_rejected_plan(index: Index, memory: Memory) -> bool:
    if (turn := index.row_of(memory.scope, memory.notes.approved_in)) is None:
        return False
    steps = episode_around(index, turn).steps
    # "Still failing" faults the work, and only a call to take it back faults the plan.
    following = (step for step in steps if step.memory.order > index.memories[turn].order)
    return any(step.is_correction and cues.takes_back(step.memory.user[:400]) for step in following)


def _is_struck(index: Index, scope: str, memory_id: str) -> bool:
    row = index.row_of(scope, memory_id)
    return row is None or index.memories[row].notes.wrong


def _about_the_same(index: Index, steps: tuple[Step, ...], row: int) -> list[Step]:
    """An episode also joins turns that merely share a file. Those are left out."""

    def is_tied(earlier: Step, later: Step) -> bool:
        is_brief = len(terms(pastes.read(later.memory.user).gist)) < _FEW_TERMS
        likeness = index.likeness(earlier.row, later.row)
        return later.is_correction or is_brief or (likeness or 0) > _SAME_SUBJECT

    groups = [[steps[0]]]
    for earlier, later in itertools.pairwise(steps):
        if not is_tied(earlier, later):
            groups.append([])
        groups[-1].append(later)
    return next(group for group in groups if any(step.row == row for step in group))


def told_with(index: Index, row: int) -> list[Memory]:
    """Give the rest of the item that a memory stands for: its episode, and the plans of that."""
    memory = index.memories[row]
    turn = index.row_of(memory.scope, memory.notes.approved_in)
    steps = episode_around(index, row if turn is None else turn).steps
    if any(step.rejected for step in steps if step.row == row):
        return []  # what put it right still holds
    ids = {step.memory.id for step in _about_the_same(index, steps, row if turn is None else turn)}
    session = (index.memories[r] for r in index.threads.members.get(memory.source.session, ()))
    found = {m.id: m for m in session if m.id in ids or m.notes.approved_in in ids}
    return [other for other in found.values() if other.id != memory.id]
