"""Add, edit, show and list memories, and tell where one came from."""

import asyncio
import heapq
import json
from collections.abc import AsyncIterator
from datetime import UTC, datetime

import attrs

from memorax.api.memories import (
    Added,
    AddRequest,
    Changed,
    EditRequest,
    Listed,
    ListRequest,
    ShowRequest,
    Why,
    WhyRequest,
)
from memorax.api.records import NO_NOTES, PERSONAL_KINDS, Notes, Record, Status
from memorax.api.request import Agent, Caller
from memorax.capture.records import record_of
from memorax.curation import changes
from memorax.curation.anchoring import reanchored
from memorax.curation.conflicts import similar_to
from memorax.operations.caller import find_memory, locate, refuse_to_leak
from memorax.operations.recall import trace_opening
from memorax.operations.services import Services
from memorax.operations.views import as_changed, summary_of
from memorax.recall.pointers import as_opened
from memorax.redaction.cleaner import Cleaner
from memorax.scope.locator import Location
from memorax.scope.registry import USER_SCOPE
from memorax.scope.sources import file_names, source_now
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.staleness.anchors import anchored
from memorax.store.concurrency import paced
from memorax.store.memory import FACT, Memory
from memorax.text.standard_input import MAX_TEXT_CHARACTERS


async def cleaned_text(services: Services, text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise MemoraxError(f"the text is over {MAX_TEXT_CHARACTERS:,} characters.", "split it.")
    if not (text := await asyncio.to_thread(Cleaner.of(services.home), text.strip())):
        raise MemoraxError("there is no text to remember.", "give one that is not all private.")
    return text


async def anchored_now(services: Services, memory: Memory, location: Location) -> Memory:
    memory = changes.anchored_like(memory, NO_NOTES)
    if memory.scope == USER_SCOPE:
        return memory
    return (await asyncio.to_thread(anchored, [memory], location, services.definitions))[0]


async def add(services: Services, caller: Caller, request: AddRequest) -> Added:
    text = await cleaned_text(services, request.text)
    location, agent = await locate(services, caller, reads=False), caller.agent or Agent()
    old = (
        await find_memory(services, location.scope, request.supersedes)
        if request.supersedes
        else None
    )
    scope = USER_SCOPE if request.everywhere else location.scope
    if old and old.scope == USER_SCOPE != scope:
        raise MemoraxError(
            f"{old.id} holds in every project, so what supersedes it must too.",
            "add --global (in the tool: everywhere), or save this without superseding.",
        )
    if scope == USER_SCOPE:
        refuse_to_leak(location)
    source = source_now(location, agent.client, agent.session)
    new = Memory(
        scope=scope,
        id=derive_id(FACT, text),
        kind=FACT,
        text=text,
        created_at=datetime.now(UTC),
        source=source,
        notes=Notes(saved=True),
        data=json.dumps({key: Cleaner.of(services.home)(v) for key, v in request.data.items()}),
        files=file_names(request.files, location.place, location.place.folder),
    )
    new = await anchored_now(services, new, location)
    shelf = await services.library.shelf(scope)
    async with services.library.change(scope) as changed:
        # A text said again after its memory ended, or was edited, is a memory of its own.
        while (known := shelf.get(new.id)) and (known.status, known.text) != (Status.ACTIVE, text):
            new = attrs.evolve(new, id=derive_id(new.id))
        if known and known.source.author:
            new = attrs.evolve(new, arrival=known.arrival)  # a teammate can no longer take it back
        elif known:
            files = tuple(dict.fromkeys(known.files + new.files))
            known = changes.anchored_like(known, new.notes) if new.notes.tree else known
            new = attrs.evolve(changes.noted(known, saved=True), files=files)
        changed[new.id] = new
    if old and (old.scope, old.id) != (scope, new.id):
        await services.library.revise([old], lambda m: changes.ended(m, Status.SUPERSEDED, new.id))
    if caller.agent and not location.policy.recalls(agent.client):
        return Added(new.id, [])
    index = await services.indexes.of(location.scope)
    return Added(new.id, [summary_of(m) for m in similar_to(index, services.indexes.encoder, new)])


async def edit(services: Services, caller: Caller, request: EditRequest) -> Changed:
    text, location = await cleaned_text(services, request.text), await locate(services, caller)
    memory = await find_memory(services, location.scope, request.id)
    if memory.scope == USER_SCOPE:
        refuse_to_leak(location)
    now = (await anchored_now(services, attrs.evolve(memory, text=text), location)).notes

    def edited(current: Memory) -> Memory:
        if request.expected_revision not in (None, current.revision):
            raise MemoraxError(
                f"{current.id} is at version {current.revision} by now, and was not changed. "
                f"It says:\n{current.text}",
                "work that into your text, and try again.",
            )
        return reanchored(current, changes.rewritten(current, text), now)

    return as_changed(await services.library.revise([memory], edited))


async def each_memory(services: Services, scope: str) -> AsyncIterator[Memory]:
    """Go through a scope, however large, without holding up a prompt."""
    return paced(list((await services.library.shelf(scope)).values()))


async def newest(memories: list[Memory], count: int) -> list[Memory]:
    # They are mostly in order, so from the end the heap hardly changes.
    return await asyncio.to_thread(heapq.nlargest, count, memories[::-1], lambda m: m.order)


async def list_memories(services: Services, caller: Caller, request: ListRequest) -> Listed:
    location = await locate(services, caller)
    scope = location.scope
    if not request.kinds or set(request.kinds).intersection(PERSONAL_KINDS):
        await services.reconciler.at(location)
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
    return Listed([summary_of(memory) for memory in page], len(wanted))


async def show(services: Services, caller: Caller, request: ShowRequest) -> Record:
    scope = (await locate(services, caller)).scope
    memory = await find_memory(services, scope, request.id)
    if caller.agent:
        if memory.status is Status.FORGOTTEN:
            raise MemoraxError("that memory was forgotten.")
        await trace_opening(services, scope, memory.id)
        return record_of(as_opened(await services.indexes.of(scope), memory))
    return record_of(memory)


async def why(services: Services, caller: Caller, request: WhyRequest) -> Why:
    location = await locate(services, caller)
    memory = await find_memory(services, location.scope, request.id)
    [verdict] = await services.inspector.verdicts([memory], location)
    others = [
        other
        async for other in await each_memory(services, location.scope)
        if other.notes.successor or other.notes.echoes or memory.id in other.notes.shown
    ]
    return Why(
        memory=record_of(memory),
        remarks=verdict.remarks,
        replaces=[m.id for m in others if m.notes.successor == memory.id],
        shown_to=[m.id for m in others if memory.id in m.notes.shown],
        echoed_by=[m.id for m in others if any(echo.id == memory.id for echo in m.notes.echoes)],
        uses=await services.journal.quoting(location.scope, memory.id),
    )
