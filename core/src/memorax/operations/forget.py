"""Forget memories, and bring them back."""

import asyncio
import functools
import time

from memorax.api.memories import Affected, ForgetRequest, RestoreRequest
from memorax.api.records import PERSONAL_KINDS, PREFERENCE, Status
from memorax.api.request import Caller
from memorax.curation import changes
from memorax.inbox.queue import Inbox
from memorax.operations.caller import find_memory, locate
from memorax.operations.erasure import echoes_of, erase, out_of_reach, tells_of
from memorax.operations.services import Services
from memorax.recall import cues
from memorax.recall.episodes import told_with
from memorax.scope.registry import USER_SCOPE
from memorax.settings.errors import MemoraxError
from memorax.store.backups import automatic_backups
from memorax.store.memory import TURN, Memory

_DRAIN_SECONDS = 12


async def _selected(
    services: Services, caller: Caller, request: ForgetRequest | RestoreRequest
) -> list[Memory]:
    scope = (await locate(services, caller)).scope
    memories = [await find_memory(services, scope, wanted) for wanted in request.ids]
    if turns := {memory.id for memory in memories if memory.kind == TURN}:
        shelf = (await services.library.shelf(scope)).values()
        memories += [memory for memory in shelf if memory.notes.approved_in in turns]
    if request.session or request.whole_scope:
        shelf = (await services.library.shelf(scope)).values()
        memories += [m for m in shelf if m.whole_text and request.session in ("", m.source.session)]
        if request.session and not memories:
            raise MemoraxError(
                f"this scope has no memory of the session {request.session!r}.",
                "`memorax show ID` gives a memory's session.",
            )
    return list({(memory.scope, memory.id): memory for memory in memories}.values())


async def restore(services: Services, caller: Caller, request: RestoreRequest) -> Affected:
    memories = await _selected(services, caller, request)
    undone = (Status.FORGOTTEN, *[Status.SUPERSEDED, Status.ARCHIVED] * bool(request.ids))
    reinstated = await _reinstate(services, caller, memories)
    memories = [memory for memory in memories if memory.status in undone]
    return Affected(reinstated + len(await services.library.revise(memories, changes.restored)))


async def _reinstate(services: Services, caller: Caller, memories: list[Memory]) -> int:
    """Let global memories that were overruled in the caller's project hold there again."""
    ids = {m.id for m in memories if m.scope == USER_SCOPE and m.status is Status.ACTIVE}
    if not ids:
        return 0
    shelf = await services.library.shelf((await locate(services, caller)).scope)
    winners = [memory for memory in shelf.values() if ids.intersection(memory.notes.overrules)]

    def yielding(memory: Memory) -> Memory:
        left = tuple(each for each in memory.notes.overrules if each not in ids)
        return changes.noted(memory, overrules=left)

    await services.library.revise(winners, yielding)
    return len(ids & {each for winner in winners for each in winner.notes.overrules})


async def forget(services: Services, caller: Caller, request: ForgetRequest) -> Affected:
    if request.erase and caller.agent:
        raise MemoraxError("only the user can erase a memory.")
    if request.session or request.whole_scope or request.erase:
        await _drain_inbox(services)
        # What the files have gained must not arrive just afterwards either.
        await services.reconciler.across([(await locate(services, caller)).scope])
    memories = await _selected(services, caller, request)
    if (request.session or request.whole_scope) and not request.dry_run:
        here = (await locate(services, caller)).scope
        services.sessions.keep_out(
            lambda s: request.session in ("", s.id) and services.locator.pinned_scope(s) == here
        )
    if request.ids and not request.dry_run:
        await mute_episodes(services, memories)
    if not request.erase:
        memories = [memory for memory in memories if memory.status is not Status.FORGOTTEN]
        if not request.dry_run:
            await services.library.revise(memories, changes.forgotten)
            await services.lessons.unlearn([m for m in memories if m.kind == TURN])
        return Affected(len(memories))

    memories += await _turns_that_only_state(services, memories)
    memories += await echoes_of(services, memories)
    uses = [event for event in await services.journal.everything() if tells_of(event, memories)]
    backups = len(automatic_backups(services.home))
    if not request.dry_run:
        scope = "" if request.ids else (await locate(services, caller)).scope
        await erase(services, memories, session=request.session, scope=scope)
    personal = [memory for memory in memories if memory.kind in PERSONAL_KINDS]
    files = await services.reconciler.across({m.scope for m in personal}, [m.id for m in personal])
    return Affected(len(memories), files + await out_of_reach(services, memories, uses), backups)


async def _turns_that_only_state(services: Services, memories: list[Memory]) -> list[Memory]:
    """Give the turns whose whole prompt was `remember:` and preferences among these."""
    preferences = [memory for memory in memories if memory.kind == PREFERENCE]
    said = {text.casefold() for memory in preferences for _, text in memory.wordings()}
    keys = {(memory.scope, memory.id) for memory in memories}
    return [
        turn
        for scope in {memory.scope for memory in preferences}
        for turn in (await services.library.shelf(scope)).values()
        if (lines := cues.only_remembers(turn.user))
        and said.issuperset(map(str.casefold, lines))
        and (scope, turn.id) not in keys
    ]


async def mute_episodes(services: Services, memories: list[Memory]) -> None:
    """Call this before they are struck: the rest of an item must not be told in their place."""
    for memory in memories:
        if memory.source.session:
            index = await services.indexes.of(memory.scope)
            if (row := index.row_of(memory.scope, memory.id)) is not None:
                mute = functools.partial(changes.muted, by=memory.id)
                await services.library.revise(told_with(index, row), mute)


async def _drain_inbox(services: Services) -> None:
    """A turn that is still on its way would otherwise arrive just after it was forgotten."""
    waiting, deadline = set(Inbox(services.home).names()), time.monotonic() + _DRAIN_SECONDS
    services.worker.wake()
    while waiting.intersection(Inbox(services.home).names()) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
