"""Store another tool's memories, and keep them in step with the files that they came from."""

import asyncio
from collections import Counter
from pathlib import Path

import attrs

from memorax.api.imports import Import, Imported, ImportNotesRequest
from memorax.api.records import Status
from memorax.api.request import Caller
from memorax.capture.records import memory_of
from memorax.capture.versions import keep
from memorax.curation import changes
from memorax.operations.services import Services
from memorax.redaction.cleaner import Cleaner
from memorax.scope.places import relative_name
from memorax.scope.registry import USER_SCOPE
from memorax.settings.config import Mode
from memorax.staleness.anchors import anchored
from memorax.store.memory import FACT, Memory

_ALL = 2**31 - 1


async def import_notes(services: Services, caller: Caller, request: ImportNotesRequest) -> Imported:
    location = await services.locate(caller.cwd)
    if location.policy.mode is Mode.OFF and not request.everywhere:
        return Imported({}, [], withheld=True)
    scope, root = USER_SCOPE if request.everywhere else location.scope, location.place.root
    clean, library = Cleaner.of(services.home), services.library
    shelf = await library.shelf(scope)
    asked = {(m.source.session, m.user): m.id for m in shelf.values() if m.user}

    def convert() -> list[Memory]:
        found = []
        for record in request.records:
            memory = memory_of(record, scope, location.checkout.id, clean)
            if asked.get((memory.source.session, memory.user), memory.id) != memory.id:
                # The turn itself is here, so only what the tool made of it is new.
                memory = attrs.evolve(memory, kind=FACT, user="")
            files = tuple(relative_name(root / name, root) for name in memory.files)
            found += [attrs.evolve(memory, files=files)] * bool(memory.whole_text)
        return found if request.everywhere else anchored(found, location)

    memories = await asyncio.to_thread(convert)
    holding = {
        Path(file).as_posix() if request.everywhere else relative_name(Path(file), root): set(ids)
        for file, ids in request.holding.items()
    }
    async with services.imports.lock:
        witness = services.imports.witness(request.begun)
        outcomes = Counter(await keep(library, scope, memories, witness))
        archived = 0

        async def note(stamps: range, brings_new: bool) -> None:
            if witness:
                await witness(stamps, archived > 0)  # which can be taken back too

        async with library.change(scope, note) as changed:
            held = set().union(*holding.values())
            for memory in shelf.values():
                is_concerned = memory.text and (memory.notes.origins or memory.id in held)
                if is_concerned and (now := _in_step(memory, holding)) != memory:
                    changed[memory.id] = now
            archived = sum(
                m.notes.retired and not shelf[k].notes.retired for k, m in changed.items()
            )
    is_noted = bool(request.begun and services.imports.get(request.begun.id))
    return Imported(dict(outcomes), [scope], archived=archived, can_be_undone=is_noted)


def _in_step(memory: Memory, holding: dict[str, set[str]]) -> Memory:
    notes = memory.notes
    holders = [file for file, ids in holding.items() if memory.id in ids]
    unread = [] if notes.retired else [file for file in notes.origins if file not in holding]
    if notes.retired and not holders:
        return memory
    if origins := tuple(sorted({*holders, *unread})):
        return changes.noted(_returned(memory), origins=origins)
    if memory.status is not Status.ACTIVE:
        return memory
    if notes.edited or notes.pinned:  # it is the user's own by now
        return changes.noted(memory, origins=())
    return changes.noted(changes.ended(memory, Status.ARCHIVED), retired=True)


def _returned(memory: Memory) -> Memory:
    is_away = memory.notes.retired and memory.status is Status.ARCHIVED
    return changes.noted(changes.active(memory), retired=False) if is_away else memory


async def restore_archived(services: Services, record: Import) -> None:
    """Bring back the notes that an import found gone from their files."""
    library = services.library
    for first, last in record.writes:
        keys = await library.changed_between(first - 1, last, (), _ALL)
        found = [(await library.shelf(scope))[key] for _, scope, key in keys]
        await library.revise([m for m in found if m.notes.retired and m.notes.origins], _returned)
