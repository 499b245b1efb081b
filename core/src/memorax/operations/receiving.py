"""Taking in copies of memories whose original is kept elsewhere."""

import asyncio
import json

import attrs

from memorax.capture.cleaning import Cleaner
from memorax.capture.records import Record
from memorax.curation import changes
from memorax.operations.asking import Request, locate
from memorax.operations.forgetting import erase
from memorax.operations.services import Services
from memorax.store.memory import Memory, Status


@attrs.frozen(kw_only=True)
class ReceiveRequest(Request):
    records: list[Record] = attrs.field(factory=list)
    withdrawn: tuple[str, ...] = ()
    """Ids of copies to erase. Unlike what the user erased, they can be received again.

    A memory that was made on this machine is left alone."""
    hidden: tuple[str, ...] = ()
    """Ids to forget, as the user did so elsewhere."""
    restored: tuple[str, ...] = ()
    """Ids of records that come back even though they are forgotten here."""


@attrs.frozen
class Received:
    changed: list[str]


async def receive(services: Services, request: ReceiveRequest) -> Received:
    scope, clean = (await locate(services, request, reads=False)).scope, Cleaner.of(services.home)
    copies = await asyncio.to_thread(list, (r.to_memory(scope, "", clean) for r in request.records))
    shelf = await services.library.shelf(scope)
    async with services.library.change(scope) as changed:
        for copy in filter(lambda copy: copy.whole_text, copies):
            known = shelf.get(copy.id)
            memory = _in_place_of(known, copy, restores=copy.id in request.restored)
            if memory and memory != known:
                changed[memory.id] = memory
        for known in filter(None, map(shelf.get, request.hidden)):
            if known.status is not Status.FORGOTTEN:
                changed[known.id] = changes.forgotten(known)
    named = filter(None, map(shelf.get, request.withdrawn))
    if leaving := [memory for memory in named if memory.whole_text and _is_copy(memory)]:
        await erase(services, leaving, withdrawn=True)
    return Received(list(dict.fromkeys((*changed, *(memory.id for memory in leaving)))))


def _is_copy(memory: Memory) -> bool:
    return bool(memory.source.author) or not memory.source.checkout


def _in_place_of(known: Memory | None, copy: Memory, *, restores: bool) -> Memory | None:
    """What this user made of a memory (its rank, its past, having forgotten it) stays."""
    if known is None or known.notes.withdrawn:
        return copy
    if not known.whole_text:
        return None
    is_forgotten = known.status is Status.FORGOTTEN
    memory = changes.restored(known) if is_forgotten else known
    if memory.digest() != copy.digest():
        memory = changes.anchored_like(changes.revised(memory, copy.user, copy.text), copy.notes)
        # Or the next import of its session would bring the first wording back.
        memory = changes.noted(memory, edited=True, echoes=())
    if (memory.status, memory.notes.successor) != (copy.status, copy.notes.successor):
        ended = changes.ended(memory, copy.status, copy.notes.successor)
        memory = changes.active(memory) if copy.status is Status.ACTIVE else ended
    source = copy.source if _is_copy(known) else known.source
    memory = attrs.evolve(memory, source=source, files=copy.files, data=copy.data)
    memory = changes.noted(memory, links=copy.notes.links)
    if (json.loads(known.data), known.notes.links) != (json.loads(copy.data), copy.notes.links):
        memory = attrs.evolve(memory, revision=known.revision + 1)
    return changes.forgotten(memory) if is_forgotten and not restores else memory
