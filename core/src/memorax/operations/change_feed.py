"""List the memories changed since a cursor, and take in copies of those kept elsewhere."""

import asyncio
import json

import attrs

from memorax.api.change_feed import Change, Changes, ChangesRequest, Received, ReceiveRequest
from memorax.api.records import Status
from memorax.api.request import Caller
from memorax.capture.records import memory_of, record_of
from memorax.curation import changes
from memorax.operations.caller import locate, readable
from memorax.operations.erasure import erase
from memorax.operations.services import Services
from memorax.redaction.cleaner import Cleaner
from memorax.store.memory import Memory


async def list_changes(services: Services, caller: Caller, request: ChangesRequest) -> Changes:
    library, cursor = services.library, services.library.last_change
    may_read = await readable(services, caller)
    if request.after is None:
        wanted = [key for key in request.keys if may_read(key[0])]
        return Changes(await _last_changes(services, wanted), cursor, more=False)
    keys = await library.changed_between(request.after, cursor, request.scopes, request.limit)
    found = await _last_changes(
        services, [(scope, key) for _, scope, key in keys if may_read(scope)]
    )
    more = len(keys) == request.limit
    return Changes(found, keys[-1][0] if more else cursor, more)


async def _last_changes(services: Services, keys: list[tuple[str, str]]) -> list[Change]:
    found = []
    for scope, memory_id in keys:
        memory = (await services.library.shelf(scope)).get(memory_id)
        if memory and not memory.notes.document_of:
            record = None if memory.status is Status.FORGOTTEN else record_of(memory)
            found.append(Change(scope, memory_id, record, memory.notes.withdrawn))
    return found


async def receive(services: Services, caller: Caller, request: ReceiveRequest) -> Received:
    scope = (await locate(services, caller, reads=False, may_be_new=True)).scope
    clean = Cleaner.of(services.home)
    copies = await asyncio.to_thread(
        list, (memory_of(r, scope, "", clean) for r in request.records)
    )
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
    if leaving := [memory for memory in named if memory.whole_text and memory.source.is_copy]:
        await erase(services, leaving, withdrawn=True)
    return Received(list(dict.fromkeys((*changed, *(memory.id for memory in leaving)))))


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
    source = copy.source if known.source.is_copy else known.source
    memory = attrs.evolve(memory, source=source, files=copy.files, data=copy.data)
    memory = changes.noted(memory, links=copy.notes.links)
    if (json.loads(known.data), known.notes.links) != (json.loads(copy.data), copy.notes.links):
        memory = attrs.evolve(memory, revision=known.revision + 1)
    return changes.forgotten(memory) if is_forgotten and not restores else memory
