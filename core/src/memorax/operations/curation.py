"""Judge, move and tidy memories, and list the stale and the conflicting ones."""

import asyncio
import time

import attrs

from memorax.api.curation import (
    Conflicts,
    ConflictsRequest,
    Doubts,
    DoubtsRequest,
    Judgement,
    JudgeRequest,
    MoveRequest,
    ResolveRequest,
    Stale,
    StaleRequest,
    Tidied,
    TidyRequest,
)
from memorax.api.memories import Changed
from memorax.api.records import Status
from memorax.api.request import Caller
from memorax.api.search import Result
from memorax.curation import changes
from memorax.curation.clutter import clutter
from memorax.curation.conflicts import conflicts, is_open
from memorax.curation.doubts import doubts_about
from memorax.operations.caller import find_memory, locate, refuse_to_leak
from memorax.operations.forget import mute_episodes
from memorax.operations.memories import anchored_now, each_memory, newest
from memorax.operations.services import Services
from memorax.operations.views import as_changed, result_of, summary_of
from memorax.scope.registry import USER_SCOPE
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.store.concurrency import paced
from memorax.store.memory import Memory

_STALE_SECONDS = 1.0
_STALE_CHECKS = 5000


async def judge(services: Services, caller: Caller, request: JudgeRequest) -> Changed:
    location = await locate(services, caller)
    found = await find_memory(services, location.scope, request.id)
    if request.verdict is Judgement.CURRENT:
        now = (await anchored_now(services, found, location)).notes
        return as_changed(
            await services.library.revise([found], lambda m: changes.anchored_like(m, now))
        )

    if request.verdict is Judgement.WRONG:
        await mute_episodes(services, [found])

    def judged(memory: Memory) -> Memory:
        match request.verdict:
            case Judgement.USEFUL:
                return changes.noted(memory, useful=memory.notes.useful + 1, wrong=False)
            case Judgement.WRONG:
                return changes.noted(memory, useful=0, wrong=True)
            case Judgement.NOT_WRONG:
                return changes.noted(memory, wrong=False)
        return changes.noted(memory, pinned=request.verdict is Judgement.PIN)

    return as_changed(await services.library.revise([found], judged))


async def move(services: Services, caller: Caller, request: MoveRequest) -> Changed:
    location = await locate(services, caller)
    there = await services.locate(request.to) if request.to else None
    target = there.scope if there else USER_SCOPE
    found = [await find_memory(services, location.scope, wanted) for wanted in request.ids]
    leaving = [memory for memory in found if memory.scope != target]
    if any(memory.scope != USER_SCOPE for memory in leaving):
        refuse_to_leak(location)
    shelf = await services.library.shelf(target)
    async with services.library.change(target) as changed:
        for memory in leaving:
            source = attrs.evolve(memory.source, checkout=there.checkout.id if there else "")
            moved = changes.noted(memory, anchors=(), marks=(), tree="", echoes=(), overrules=())
            moved = attrs.evolve(moved, scope=target, source=source)
            while (rival := shelf.get(moved.id)) and rival.whole_text not in ("", moved.whole_text):
                moved = attrs.evolve(moved, id=derive_id(moved.id))
            changed[moved.id] = moved
    # The tombstone keeps the next import from putting it back.
    await services.library.revise(leaving, Memory.tombstone)
    return as_changed(list(changed.values()))


async def list_conflicts(
    services: Services, caller: Caller, request: ConflictsRequest
) -> Conflicts:
    location = await locate(services, caller)
    await services.reconciler.at(location)
    index = await services.indexes.of(location.scope)
    pairs = await asyncio.to_thread(conflicts, index)
    return Conflicts([(summary_of(a), summary_of(b)) for a, b in pairs[:200]])


async def resolve(services: Services, caller: Caller, request: ResolveRequest) -> Changed:
    scope = (await locate(services, caller)).scope
    kept, other = [await find_memory(services, scope, id_) for id_ in (request.keep, request.other)]
    if kept is other:
        raise MemoraxError("both ids name the same memory.", "see `memorax conflicts`.")
    shelves = {each.scope: await services.library.shelf(each.scope) for each in (kept, other)}
    wins_here_only = other.scope == USER_SCOPE != kept.scope and not request.keep_both

    def resolved(memory: Memory) -> Memory:
        # Under the store's lock, so that only one of two decisions at the same time is taken.
        if not is_open(*(shelves[each.scope][each.id] for each in (kept, other))):
            raise MemoraxError(
                "this conflict has been settled already, so nothing was changed.",
                "see `memorax conflicts`, or change the outcome with `forget` or `restore`.",
            )
        if request.keep_both:
            return changes.noted(memory, agrees_with=(*memory.notes.agrees_with, kept.id))
        if wins_here_only:
            return changes.noted(memory, overrules=(*memory.notes.overrules, other.id))
        return changes.ended(memory, Status.SUPERSEDED, kept.id)

    return as_changed(await services.library.revise([kept if wins_here_only else other], resolved))


async def doubts(services: Services, caller: Caller, request: DoubtsRequest) -> Doubts:
    scope = (await locate(services, caller)).scope
    index = await services.indexes.of(scope)
    found = {}
    for memory_id in request.ids:
        row = index.row_of(scope, memory_id)
        found[memory_id] = () if row is None else doubts_about(index, row)
        await asyncio.sleep(0)  # each is a search of its own, which no prompt should wait for
    return Doubts(found)


async def tidy(services: Services, caller: Caller, request: TidyRequest) -> Tidied:
    scope = (await locate(services, caller)).scope
    if request.undo:
        shelf = await services.library.shelf(scope)
        memories = [
            memory
            for memory in shelf.values()
            if memory.status is Status.ARCHIVED and not memory.notes.managed
        ]
    else:
        memories = await clutter(await services.indexes.of(scope), scope)
    successors = {memory.id: memory.notes.successor for memory in memories}

    def tidied(memory: Memory) -> Memory:
        if request.undo:
            return changes.active(memory)
        return changes.ended(memory, Status.ARCHIVED, successors[memory.id])

    if not request.dry_run:
        await services.library.revise(memories, tidied)
    return Tidied(
        *([k for k, v in successors.items() if bool(v) is kind] for kind in (True, False))
    )


async def stale(services: Services, caller: Caller, request: StaleRequest) -> Stale:
    location = await locate(services, caller)
    tied = [m async for m in await each_memory(services, location.scope) if m.notes.anchors]
    unchecked = (await newest(tied, request.offset + _STALE_CHECKS))[request.offset :]
    results: list[Result] = []
    checked, until = request.offset, time.monotonic() + _STALE_SECONDS
    async for memory in paced(unchecked):
        checked += 1
        if memory.status is Status.ACTIVE:
            # One at a time, so that a prompt's own verdicts never queue behind these.
            [verdict] = await services.inspector.verdicts([memory], location)
            if verdict.stale:
                results.append(result_of(memory, 0, verdict))
        if len(results) == request.limit or time.monotonic() > until:
            break
    return Stale(results=results, checked=checked, total=len(tied))
