"""List imports, take one back, and have one follow new commits."""

import attrs

from memorax.api.imports import (
    FollowCommitsRequest,
    Followed,
    Import,
    ImportList,
    ImportsRequest,
    ImportSummary,
    UndoImportRequest,
    Undone,
)
from memorax.api.request import Caller
from memorax.operations.imported_notes import restore_archived
from memorax.operations.services import Services
from memorax.scope.locator import Location
from memorax.settings.errors import MemoraxError
from memorax.store.concurrency import paced
from memorax.store.library import Arrival
from memorax.store.memory import Memory


async def list_imports(services: Services, caller: Caller, request: ImportsRequest) -> ImportList:
    here, found = await services.locate(caller.cwd), []
    for record in services.imports.newest_first():
        arrivals = [each for each in await _arrivals(services, record) if not each.is_forgotten]
        if request.everywhere or _concerns(services, record, arrivals, here):
            found.append(_summary(record, len(arrivals)))
    return ImportList(found)


async def follow_commits(
    services: Services, caller: Caller, request: FollowCommitsRequest
) -> Followed:
    """Called when an import of commits is complete, so an interrupted one does not go on."""
    location, imports = await services.locate(caller.cwd), services.imports
    async with imports.lock:
        await services.commit_feed.stop(location.scope)
        if not request.follow:
            return Followed("")
        # A repeat that brought nothing must not hide the import that did from `--undo`.
        earlier = services.commit_feed.imports_of(location.scope)
        record = imports.get(request.begun.id) or next(iter(earlier), request.begun)
        record = attrs.evolve(record, source=request.begun.source, checkout=location.checkout.id)
        await imports.save(attrs.evolve(record, follows=True, since=request.since))
    return Followed(record.id)


async def undo_import(services: Services, caller: Caller, request: UndoImportRequest) -> Undone:
    library, feed = services.library, services.commit_feed
    wanted = request.id or await _latest(services, caller)
    # With `erasing`, no backup sees the record gone and its memories still there.
    async with services.imports.lock, services.erasing:
        record = _named(services, wanted)
        project = services.locator.scope_of(record.checkout)
        was_followed = any(each.follows for each in feed.imports_of(project))
        if not request.dry_run:
            await feed.stop(project)  # or what is taken back would come again
        arrivals = await _arrivals(services, record)
        brought = [(each, (await library.shelf(each.scope))[each.id]) for each in arrivals]
        # What the user moved to another project left such a tombstone, with the same arrival.
        moved = {m.arrival for _, m in brought if not (m.whole_text or m.notes.withdrawn)}
        leaving: list[Memory] = []
        kept = 0
        for arrival, memory in brought:
            is_untouched = record.wrote(arrival.changed)
            if not memory.whole_text or (arrival.is_forgotten and not is_untouched):
                continue  # stays as it is, so that no import brings it back
            if is_untouched or not (memory.arrival in moved or _is_adopted(memory, record)):
                leaving.append(memory)
            else:
                kept += 1
        if not request.dry_run:
            await restore_archived(services, record)
            await _withdraw(services, leaving)
            services.imports.remove(record)
    return Undone(
        id=record.id,
        at=record.at,
        source=record.source,
        count=len(leaving),
        kept=kept,
        projects=len({memory.scope for memory in leaving}),
        stopped_following=was_followed,
    )


async def _withdraw(services: Services, memories: list[Memory]) -> None:
    chosen = {(memory.scope, memory.id): memory for memory in memories}

    def withdrawn(memory: Memory) -> Memory:
        was_changed_meanwhile = memory != chosen[memory.scope, memory.id]
        return memory if was_changed_meanwhile else memory.tombstone(withdrawn=True)

    # `forget --erase` cannot name them any more, so their vectors and old versions go now.
    await services.library.revise(memories, withdrawn)
    for scope in {memory.scope for memory in memories}:
        shelf = await services.library.shelf(scope)
        digests = {m.digest() async for m in paced(memories) if m.scope == scope}
        digests -= {m.digest() async for m in paced(list(shelf.values()))}
        if digests:
            await services.vectors.discard(scope, digests)
    for store in (services.library, services.vectors.table) if memories else ():
        await store.purge()


def _is_adopted(memory: Memory, record: Import) -> bool:
    """Whether a memory that has changed since the import is more than the import's by now."""
    notes = memory.notes
    is_reworded = any(earlier.replaced_at > record.at for earlier in memory.history)
    is_valued = notes.edited or notes.pinned or notes.saved or notes.useful or notes.links
    return bool(is_reworded or is_valued or notes.wrong)


async def _arrivals(services: Services, record: Import) -> list[Arrival]:
    if not record.writes:
        return []
    found = await services.library.arrived_between(record.writes[0][0], record.writes[-1][1])
    return [each for each in found if record.wrote(each.stamp)]


def _concerns(services: Services, record: Import, arrivals: list[Arrival], here: Location) -> bool:
    scopes = {services.locator.scope_of(record.checkout), *(each.scope for each in arrivals)}
    return here.scope in scopes or record.folder == str(here.place.main_root)


def _summary(record: Import, memories: int) -> ImportSummary:
    return ImportSummary(
        id=record.id,
        at=record.at,
        source=record.source,
        folder=record.folder,
        memories=memories,
        follows=record.follows,
    )


async def _latest(services: Services, caller: Caller) -> str:
    if not (found := (await list_imports(services, caller, ImportsRequest())).imports):
        raise MemoraxError(
            "this project has no import to take back.",
            "`memorax import --list --all` shows those of all projects.",
        )
    return found[0].id


def _named(services: Services, wanted: str) -> Import:
    matches = [each for each in services.imports.newest_first() if each.id.startswith(wanted)]
    if len(matches) > 1:
        raise MemoraxError(f"{len(matches)} ids begin with {wanted!r}.", "give more of the id.")
    if not matches:
        raise MemoraxError(f"there is no import {wanted!r}.", "see `memorax import --list --all`.")
    return matches[0]
