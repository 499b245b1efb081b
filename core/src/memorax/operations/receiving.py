"""Taking in copies of memories whose original is kept elsewhere."""

import asyncio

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
    """Ids to erase. Unlike what the user erased, they can be received again."""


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
            if (memory := _in_place_of(known, copy)) and memory != known:
                changed[memory.id] = memory
    leaving = [shelf[key] for key in request.withdrawn if key in shelf and shelf[key].whole_text]
    if leaving:
        await erase(services, leaving, withdrawn=True)
    return Received([*changed, *(memory.id for memory in leaving)])


def _in_place_of(known: Memory | None, copy: Memory) -> Memory | None:
    """What this user made of a memory (its rank, having forgotten it) is theirs, and stays."""
    if known is None or known.notes.withdrawn:
        return copy
    if not known.whole_text:
        return None
    own = {name: getattr(known.notes, name) for name in ("pinned", "useful", "wrong")}
    source = attrs.evolve(copy.source, checkout=known.source.checkout)
    copy = attrs.evolve(changes.noted(copy, **own), source=source, arrival=known.arrival)
    return changes.forgotten(copy) if known.status is Status.FORGOTTEN else copy
