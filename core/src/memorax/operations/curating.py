"""Changing where a memory stands: its rank, its scope, its status."""

import asyncio
import enum

import attrs

from memorax.curation import changes
from memorax.curation.conflicts import conflicts
from memorax.curation.tidying import clutter
from memorax.operations.asking import Request, find_memory, locate, refuse_to_leak
from memorax.operations.forgetting import mute_episodes
from memorax.operations.services import Services
from memorax.operations.views import Changed, Summary
from memorax.operations.writing import anchored_now
from memorax.scope.registry import USER_SCOPE
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.store.memory import Memory, Status


class Judgement(enum.StrEnum):
    USEFUL = "useful"
    WRONG = "wrong"
    PIN = "pin"
    UNPIN = "unpin"
    CURRENT = "current"
    """It holds for the code as it is now, and so is no longer stale."""


@attrs.frozen(kw_only=True)
class JudgeRequest(Request):
    id: str
    verdict: Judgement


async def judge(services: Services, request: JudgeRequest) -> Changed:
    location = await locate(services, request)
    found = await find_memory(services, location.scope, request.id)
    if request.verdict is Judgement.CURRENT:
        now = (await anchored_now(services, found, location)).notes
        return Changed.of(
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
        return changes.noted(memory, pinned=request.verdict is Judgement.PIN)

    return Changed.of(await services.library.revise([found], judged))


@attrs.frozen(kw_only=True)
class MoveRequest(Request):
    ids: tuple[str, ...]
    to: str = ""
    """A folder; none stands for the user's scope."""


async def move(services: Services, request: MoveRequest) -> Changed:
    location = await locate(services, request)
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
            moved = changes.noted(memory, anchors=(), marks=(), tree="", echoes=())
            moved = attrs.evolve(moved, scope=target, source=source)
            while (rival := shelf.get(moved.id)) and rival.whole_text not in ("", moved.whole_text):
                moved = attrs.evolve(moved, id=derive_id(moved.id))
            changed[moved.id] = moved
    # The tombstone keeps the next import from putting it back.
    await services.library.revise(leaving, Memory.tombstone)
    return Changed.of(list(changed.values()))


@attrs.frozen
class Conflicts:
    conflicts: list[tuple[Summary, Summary]]


async def list_conflicts(services: Services, request: Request) -> Conflicts:
    index = await services.indexes.of((await locate(services, request)).scope)
    pairs = await asyncio.to_thread(conflicts, index)
    return Conflicts([(Summary.of(a), Summary.of(b)) for a, b in pairs[:200]])


@attrs.frozen(kw_only=True)
class ResolveRequest(Request):
    keep: str
    other: str
    keep_both: bool = False


async def resolve(services: Services, request: ResolveRequest) -> Changed:
    scope = (await locate(services, request)).scope
    kept, other = [await find_memory(services, scope, id_) for id_ in (request.keep, request.other)]
    if kept is other:
        raise MemoraxError("both ids name the same memory.", "see `memorax conflicts`.")

    def resolved(memory: Memory) -> Memory:
        if request.keep_both:
            return changes.noted(memory, agrees_with=(*memory.notes.agrees_with, kept.id))
        return changes.ended(memory, Status.SUPERSEDED, kept.id)

    return Changed.of(await services.library.revise([other], resolved))


@attrs.frozen(kw_only=True)
class TidyRequest(Request):
    dry_run: bool = False
    undo: bool = False


@attrs.frozen
class Tidied:
    duplicates: list[str]
    filler: list[str]


async def tidy(services: Services, request: TidyRequest) -> Tidied:
    scope = (await locate(services, request)).scope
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
