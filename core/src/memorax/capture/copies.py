"""One client's copies of another's turns. The original counts, whichever comes first."""

from collections.abc import Iterable, Sequence

from memorax.api.records import Status
from memorax.capture.turns import is_withheld
from memorax.store.library import Library
from memorax.store.memory import TURN, Memory

_COMPARED_CHARACTERS = 200


def _marks(turn: Memory) -> set[object]:
    """A copy may have lost its start or its date. The date is all that erasure leaves."""
    marks: set[object] = {int(turn.created_at.timestamp())}
    if turn.user and turn.text:
        sides = ("".join(side[-4000:].split()) for side in (turn.user, turn.text))
        marks.add(tuple(side[-_COMPARED_CHARACTERS:] for side in sides))
    return marks


def _marks_of_originals(memories: Iterable[Memory], copies: Iterable[Memory] = ()) -> set[object]:
    # The first release stored copies without a mark.
    unmarked = {copy.id for copy in copies}
    turns = (m for m in memories if m.kind == TURN and not (m.notes.copied or m.id in unmarked))
    # One that was taken back, unlike an erased one, keeps no copy out.
    return {mark for turn in turns if not turn.notes.withdrawn for mark in _marks(turn)}


async def counted_once(library: Library, scope: str, arriving: Sequence[Memory]) -> list[Memory]:
    """Leave out the copies of stored turns, and the originals of copies that the user took out."""
    shelf = await library.shelf(scope)
    copies = [memory for memory in arriving if memory.notes.copied]
    stored = _marks_of_originals(shelf.values(), copies) if copies else set()
    taken_out = (m for m in shelf.values() if m.notes.copied and is_withheld(m))
    unwanted = {mark for copy in taken_out for mark in _marks(copy)}
    surplus = [copy for copy in copies if not stored.isdisjoint(_marks(copy))]
    await _withdraw(library, [shelf[copy.id] for copy in surplus if copy.id in shelf])
    return [m for m in arriving if m not in surplus and unwanted.isdisjoint(_marks(m))]


async def withdraw_copies(library: Library, scope: str, originals: Sequence[Memory]) -> None:
    if copies := [m for m in (await library.shelf(scope)).values() if m.notes.copied]:
        arrived = _marks_of_originals(originals)
        await _withdraw(library, [copy for copy in copies if not arrived.isdisjoint(_marks(copy))])


async def _withdraw(library: Library, copies: list[Memory]) -> None:
    untouched = [copy for copy in copies if copy.status is Status.ACTIVE and not copy.notes.edited]
    await library.revise(untouched, lambda copy: copy.tombstone(withdrawn=True))
