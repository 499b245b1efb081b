"""Store memories that may be there already: repeats change nothing, later versions replace."""

from collections.abc import Sequence

import attrs

from memorax.api.imports import Outcome
from memorax.api.records import Status
from memorax.curation.changes import anchored_like, noted, revised
from memorax.store.library import Library, Witness
from memorax.store.memory import Memory


async def keep(
    library: Library, scope: str, memories: Sequence[Memory], witness: Witness | None = None
) -> list[Outcome]:
    """Store memories in one commit, and give the outcome of each."""
    outcomes = []
    shelf = await library.shelf(scope)
    async with library.change(scope, witness) as changed:
        for memory in memories:
            earlier = changed.get(memory.id) or shelf.get(memory.id)
            if earlier is None or earlier.notes.withdrawn:
                changed[memory.id] = memory
                outcomes.append(Outcome.STORED)
            elif _claims_a_copy(memory, earlier):
                # It was there before, so taking this import back must leave it.
                changed[memory.id] = attrs.evolve(memory, arrival=earlier.arrival)
                outcomes.append(Outcome.STORED)
            elif _is_later_version(memory, earlier):
                changed[memory.id] = _caught_up(earlier, memory)
                outcomes.append(Outcome.REPLACED)
            elif _is_news(memory, earlier):
                changed[memory.id] = _revised(earlier, memory)
                outcomes.append(Outcome.REPLACED)
            else:
                outcomes.append(Outcome.UNCHANGED)
    return outcomes


def _claims_a_copy(memory: Memory, earlier: Memory) -> bool:
    """What the user has too is their own from then on, and no teammate's to take back."""
    is_same = (memory.digest(), memory.status) == (earlier.digest(), earlier.status)
    return bool(earlier.source.author) and not memory.source.author and is_same


def _is_later_version(memory: Memory, earlier: Memory) -> bool:
    """Whether it is what `earlier` went on to become elsewhere, as a later export tells."""
    knew_it = (earlier.user, earlier.text) in memory.wordings()
    if earlier.status is Status.FORGOTTEN or not knew_it:
        return False
    if memory.revision == earlier.revision and memory.notes.edited:
        said = [(each.text, each.data, each.notes.links) for each in (memory, earlier)]
        return said[0] == said[1] and _has_ended(memory, earlier)
    return memory.revision > earlier.revision


def _caught_up(earlier: Memory, memory: Memory) -> Memory:
    is_edited = earlier.notes.edited or memory.notes.edited
    later = noted(_revised(earlier, memory), links=memory.notes.links, edited=is_edited)
    unlinked = {link.path for link in earlier.notes.links}.difference(memory.files)
    files = tuple(file for file in later.files if file not in unlinked)
    return attrs.evolve(later, files=files, data=memory.data, revision=memory.revision)


def _is_news(memory: Memory, earlier: Memory) -> bool:
    if earlier.status is Status.FORGOTTEN or earlier.notes.edited:
        return False
    if memory.notes.unfinished and not earlier.notes.unfinished:
        return False
    if memory.notes.links and memory.revision < earlier.revision:
        return False  # an older export, whose files may have been unlinked since
    said = (memory.user, memory.text)
    # A fork's copy of a turn may hold a version that has since been replaced.
    if memory.source.client and said in earlier.wordings()[1:]:
        return False
    is_new_wording = said != (earlier.user, earlier.text)
    is_newly_marked = memory.notes.headless and not earlier.notes.headless
    has_new_files = not set(memory.files) <= set(earlier.files)
    return is_new_wording or is_newly_marked or has_new_files or _has_ended(memory, earlier)


def _has_ended(memory: Memory, earlier: Memory) -> bool:
    return earlier.status is Status.ACTIVE and memory.status is not Status.ACTIVE


def _revised(earlier: Memory, memory: Memory) -> Memory:
    if _has_ended(memory, earlier):
        ending = {"ended_at": memory.notes.ended_at, "successor": memory.notes.successor}
        earlier = attrs.evolve(noted(earlier, **ending), status=memory.status)
    files = tuple(dict.fromkeys(earlier.files + memory.files))
    earlier = anchored_like(revised(earlier, memory.user, memory.text), memory.notes)
    headless = earlier.notes.headless or memory.notes.headless
    marks = {"unfinished": memory.notes.unfinished, "headless": headless}
    return attrs.evolve(noted(earlier, echoes=memory.notes.echoes, **marks), files=files)
