"""Listing, showing and exporting memories, and reading the trace."""

import heapq

import attrs
from attrs import validators

from memorax.capture.records import Record
from memorax.operations.services import Services
from memorax.operations.views import Summary
from memorax.settings.errors import MemoraxError
from memorax.store.memory import Memory, Status
from memorax.trace.journal import TraceEvent


async def find_memory(services: Services, scope: str, wanted: str) -> Memory:
    """Find a memory by its id, or by a beginning that only one id has."""
    shelf = await services.library.shelf(scope)
    matches = [wanted] if wanted in shelf else [key for key in shelf if key.startswith(wanted)]
    if len(matches) > 1:
        raise MemoraxError(f"{len(matches)} ids begin with {wanted!r}.", "give more of the id.")
    if not matches or not wanted:
        raise MemoraxError(
            f"this scope has no memory {wanted!r}.",
            "ids belong to a project: run this in its folder, and see `memorax list`.",
        )
    return shelf[matches[0]]


@attrs.frozen(kw_only=True)
class ListRequest:
    cwd: str
    limit: int = attrs.field(default=20, validator=validators.ge(1))


@attrs.frozen
class ListResponse:
    results: list[Summary]
    total: int


async def list_memories(services: Services, request: ListRequest) -> ListResponse:
    shelf = await services.library.shelf((await services.locate(request.cwd)).scope)
    active = [memory for memory in shelf.values() if memory.status is Status.ACTIVE]
    newest = heapq.nlargest(request.limit, active, key=lambda memory: memory.order)
    return ListResponse([Summary.of(memory) for memory in newest], len(active))


@attrs.frozen(kw_only=True)
class ShowRequest:
    cwd: str
    id: str


async def show(services: Services, request: ShowRequest) -> Record:
    location = await services.locate(request.cwd)
    return Record.of(await find_memory(services, location.scope, request.id))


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
    memories.sort(key=lambda memory: memory.order)
    return Catalog([(m.scope, m.id) for m in memories if m.status is not Status.FORGOTTEN])


@attrs.frozen
class Records:
    records: list[Record]


async def fetch(services: Services, request: Catalog) -> Records:
    shelves = {scope: await services.library.shelf(scope) for scope in dict(request.keys)}
    found = (shelves[scope].get(memory_id) for scope, memory_id in request.keys)
    return Records([Record.of(memory) for memory in found if memory])


@attrs.frozen(kw_only=True)
class TraceRequest:
    cwd: str
    all_scopes: bool = False
    session: str = ""
    limit: int = attrs.field(default=20, validator=validators.ge(1))


@attrs.frozen
class TraceResponse:
    events: list[TraceEvent]


async def trace(services: Services, request: TraceRequest) -> TraceResponse:
    scope = None if request.all_scopes else (await services.locate(request.cwd)).scope
    return TraceResponse(await services.journal.latest(scope, request.session, request.limit))
