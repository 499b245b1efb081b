"""Export memories: first their keys, then their records in parts."""

from memorax.api.change_feed import Catalog, CatalogRequest, FetchRequest, Records
from memorax.api.records import Status
from memorax.api.request import Caller
from memorax.capture.records import record_of
from memorax.operations.caller import readable
from memorax.operations.services import Services
from memorax.store.memory import Memory


async def catalog(services: Services, caller: Caller, request: CatalogRequest) -> Catalog:
    here = (await services.locate(caller.cwd)).scope
    await services.reconciler.across(None if request.all_scopes else [here])
    memories: list[Memory] = []
    for scope in list(services.library.active) if request.all_scopes else [here]:
        memories += (await services.library.shelf(scope)).values()
    memories = [memory for memory in memories if not memory.notes.document_of]
    memories.sort(key=lambda memory: memory.order)
    return Catalog([(m.scope, m.id) for m in memories if m.status is not Status.FORGOTTEN])


async def fetch(services: Services, caller: Caller, request: FetchRequest) -> Records:
    scopes = filter(await readable(services, caller), dict(request.keys))
    shelves = {scope: await services.library.shelf(scope) for scope in scopes}
    found = (shelves[scope].get(key) for scope, key in request.keys if scope in shelves)
    return Records([record_of(memory) for memory in found if memory and memory.whole_text])
