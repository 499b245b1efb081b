"""Listing, showing and exporting memories, and reading the trace."""

import asyncio
import heapq
from collections.abc import AsyncIterator
from datetime import datetime

import attrs
from attrs import validators

from memorax.capture.records import Record
from memorax.operations.asking import Request, find_memory, locate
from memorax.operations.recalling import trace_opening
from memorax.operations.services import Services
from memorax.operations.views import Summary
from memorax.recall.pacing import paced
from memorax.recall.pointers import as_opened
from memorax.scope.registry import USER_SCOPE
from memorax.settings.errors import MemoraxError
from memorax.store.memory import Memory, Status
from memorax.trace.journal import TraceEvent


async def each_memory(services: Services, scope: str) -> AsyncIterator[Memory]:
    """Go through a scope, however large, without holding up a prompt."""
    return paced(list((await services.library.shelf(scope)).values()))


async def newest(memories: list[Memory], count: int) -> list[Memory]:
    # They are mostly in order, so from the end the heap hardly changes.
    return await asyncio.to_thread(heapq.nlargest, count, memories[::-1], lambda m: m.order)


@attrs.frozen(kw_only=True)
class ListRequest(Request):
    limit: int = attrs.field(default=20, validator=validators.ge(1))
    offset: int = attrs.field(default=0, validator=validators.ge(0))
    status: Status = Status.ACTIVE
    everywhere: bool = False
    kinds: tuple[str, ...] = ()
    client: str = ""
    session: str = ""


@attrs.frozen
class ListResponse:
    results: list[Summary]
    total: int


async def list_memories(services: Services, request: ListRequest) -> ListResponse:
    scope = (await locate(services, request)).scope
    wanted = [
        memory
        async for memory in await each_memory(services, USER_SCOPE if request.everywhere else scope)
        if memory.status is request.status
        and (memory.text or memory.user)
        and (not request.kinds or memory.kind in request.kinds)
        and request.client in ("", memory.source.client)
        and request.session in ("", memory.source.session)
    ]
    page = (await newest(wanted, request.offset + request.limit))[request.offset :]
    return ListResponse([Summary.of(memory) for memory in page], len(wanted))


@attrs.frozen(kw_only=True)
class ShowRequest(Request):
    id: str


async def show(services: Services, request: ShowRequest) -> Record:
    scope = (await locate(services, request)).scope
    memory = await find_memory(services, scope, request.id)
    if request.agent:
        if memory.status is Status.FORGOTTEN:
            raise MemoraxError("that memory was forgotten.")
        await trace_opening(services, scope, memory.id)
        return Record.of(as_opened(await services.indexes.of(scope), memory))
    return Record.of(memory)


@attrs.frozen(kw_only=True)
class Why:
    memory: Record
    remarks: tuple[str, ...]
    replaces: list[str]
    shown_to: list[str]
    """The stored turns whose context held it."""
    echoed_by: list[str]
    uses: list[TraceEvent]
    """The prompts that were told it, as far back as the trace goes."""


async def why(services: Services, request: ShowRequest) -> Why:
    location = await locate(services, request)
    memory = await find_memory(services, location.scope, request.id)
    [verdict] = await services.inspector.verdicts([memory], location)
    others = [
        other
        async for other in await each_memory(services, location.scope)
        if other.notes.successor or other.notes.echoes or memory.id in other.notes.shown
    ]
    return Why(
        memory=Record.of(memory),
        remarks=verdict.remarks,
        replaces=[m.id for m in others if m.notes.successor == memory.id],
        shown_to=[m.id for m in others if memory.id in m.notes.shown],
        echoed_by=[m.id for m in others if any(echo.id == memory.id for echo in m.notes.echoes)],
        uses=await services.journal.quoting(location.scope, memory.id),
    )


@attrs.frozen(kw_only=True)
class CatalogRequest:
    cwd: str
    all_scopes: bool = False


@attrs.frozen
class Catalog:
    keys: list[tuple[str, str]]
    """Scope and id."""


async def catalog(services: Services, request: CatalogRequest) -> Catalog:
    """Name what an export holds, oldest first, so that it can be fetched in parts."""
    here = (await services.locate(request.cwd)).scope
    memories: list[Memory] = []
    for scope in list(services.library.active) if request.all_scopes else [here]:
        memories += (await services.library.shelf(scope)).values()
    memories = [memory for memory in memories if not memory.notes.document_of]
    memories.sort(key=lambda memory: memory.order)
    return Catalog([(m.scope, m.id) for m in memories if m.status is not Status.FORGOTTEN])


@attrs.frozen
class Records:
    records: list[Record]


async def fetch(services: Services, request: Catalog) -> Records:
    shelves = {scope: await services.library.shelf(scope) for scope in dict(request.keys)}
    found = (shelves[scope].get(memory_id) for scope, memory_id in request.keys)
    return Records([Record.of(memory) for memory in found if memory and memory.whole_text])


@attrs.frozen(kw_only=True)
class TraceRequest(Request):
    all_scopes: bool = False
    session: str = ""
    limit: int = attrs.field(default=20, validator=validators.ge(1))
    steps: tuple[str, ...] = ()
    before: datetime | None = None


@attrs.frozen
class TraceResponse:
    events: list[TraceEvent]


async def trace(services: Services, request: TraceRequest) -> TraceResponse:
    scope = None if request.all_scopes else (await locate(services, request)).scope
    events = await services.journal.latest(
        scope, request.session, request.limit, steps=request.steps, before=request.before
    )
    return TraceResponse(events)
