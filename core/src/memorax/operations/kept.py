"""Read and write all memories of a kind, for an extension that keeps them in step with files."""

import attrs

from memorax.api.host import AllOf, AllOfRequest, KeepRequest, ReconcileRequest
from memorax.api.records import PERSONAL_KINDS, Notes, Status
from memorax.api.request import Caller, Nothing
from memorax.capture.records import memory_of, record_of
from memorax.curation import changes
from memorax.operations.caller import locate
from memorax.operations.services import Services
from memorax.redaction.cleaner import Cleaner
from memorax.scope.sources import source_now
from memorax.settings.config import Mode
from memorax.store.memory import Memory


async def reconcile(services: Services, caller: Caller, request: ReconcileRequest) -> Nothing:
    await services.reconciler.at(await locate(services, caller))
    return Nothing()


async def all_of(services: Services, caller: Caller, request: AllOfRequest) -> AllOf:
    scope = (await locate(services, caller)).scope
    if request.kind in PERSONAL_KINDS:  # a sweep over all projects must not load them all
        memories = await services.library.of_kind(request.kind)
    else:
        memories = list((await services.library.shelf(scope)).values())
    found = [m for m in memories if m.kind == request.kind and m.scope == scope]
    found = [memory for memory in found if not memory.notes.document_of]
    return AllOf([record_of(m) for m in found if m.text], [m.id for m in found if not m.text])


async def keep(services: Services, caller: Caller, request: KeepRequest) -> Nothing:
    location = await locate(services, caller, reads=False)
    if location.policy.mode is Mode.OFF:
        return Nothing()
    scope, clean, source = location.scope, Cleaner.of(services.home), source_now(location, "", "")
    given = [
        attrs.evolve(memory_of(record, scope, "", clean), source=source, notes=Notes(managed=True))
        for record in request.records
    ]
    shelf, kinds = await services.library.shelf(scope), {memory.kind for memory in given}
    async with services.library.change(scope) as changed:
        # An earlier release kept these as documents, whose text no erasure of these would reach.
        documents = (m for m in shelf.values() if m.notes.document_of and m.kind in kinds)
        changed |= {memory.id: memory.tombstone() for memory in documents}
        for memory in filter(lambda memory: memory.text, given):
            known = shelf.get(memory.id)
            if (now := _over(known, memory, memory.id in request.restored)) != known:
                changed[memory.id] = now
    return Nothing()


def _over(known: Memory | None, given: Memory, is_restored: bool) -> Memory:
    if known and known.status is not Status.ACTIVE and not is_restored:
        return known
    if not (known and known.text):
        return given
    if given.status is Status.FORGOTTEN:
        return changes.forgotten(known)
    memory = known if known.text == given.text else changes.rewritten(known, given.text)
    return attrs.evolve(changes.active(memory), data=given.data)
