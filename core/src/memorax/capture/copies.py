"""One client's copies of another's turns. The original counts, whichever comes first."""

from collections.abc import Iterable, Sequence

from memorax.store.library import Library
from memorax.store.memory import TURN, Memory

_COMPARED_CHARACTERS = 200


def _marks(memory: Memory) -> set[object]:
    """A copy may have lost its start or its date. The date is all that erasure leaves."""
    sides = ("".join(side[-4000:].split()) for side in (memory.user, memory.text))
    endings = tuple(side[-_COMPARED_CHARACTERS:] for side in sides)
    return {int(memory.created_at.timestamp()), *[endings] * all(endings)}


def _originals(memories: Iterable[Memory]) -> set[object]:
    turns = (memory for memory in memories if memory.kind == TURN and not memory.notes.copied)
    return {mark for turn in turns for mark in _marks(turn)}


async def without_copies(library: Library, scope: str, memories: Sequence[Memory]) -> list[Memory]:
    """Leave out the copies of stored turns."""
    if not any(memory.notes.copied for memory in memories):
        return list(memories)
    stored = _originals((await library.shelf(scope)).values())
    return [m for m in memories if not m.notes.copied or stored.isdisjoint(_marks(m))]


async def withdraw_copies(library: Library, scope: str, memories: Sequence[Memory]) -> None:
    """Take back the stored copies of these turns, unless the user has changed them."""
    shelf = (await library.shelf(scope)).values()
    if copies := [memory for memory in shelf if memory.notes.copied and not memory.notes.edited]:
        arrived = _originals(memories)
        copies = [copy for copy in copies if not arrived.isdisjoint(_marks(copy))]
        await library.revise(copies, lambda copy: copy.tombstone(withdrawn=True))
