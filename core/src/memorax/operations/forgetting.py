"""Hiding memories, bringing them back, and taking them off the disk."""

import asyncio
import functools
import time
from pathlib import Path

import attrs

from memorax.curation import changes
from memorax.inbox.queue import Inbox
from memorax.operations.asking import Request, find_memory, locate
from memorax.operations.services import Services
from memorax.recall.episodes import told_with
from memorax.scope.registry import USER_SCOPE
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import read_note
from memorax.store.backups import automatic_backups, remove_automatic_backups
from memorax.store.memory import COMMIT, TURN, Memory, Status
from memorax.trace.journal import TraceEvent

_DRAIN_SECONDS = 12
_RECOGNISABLE = 40


@attrs.frozen(kw_only=True)
class Selection(Request):
    ids: tuple[str, ...] = ()
    session: str = ""
    whole_scope: bool = False


async def _selected(services: Services, request: Selection) -> list[Memory]:
    scope = (await locate(services, request)).scope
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


@attrs.frozen(kw_only=True)
class ForgetRequest(Selection):
    erase: bool = False
    dry_run: bool = False


@attrs.frozen
class Affected:
    count: int
    out_of_reach: list[str] = attrs.field(factory=list)
    backups: int = 0
    """How many automatic backups go too."""


@attrs.frozen(kw_only=True)
class _Erasure:
    keys: list[tuple[str, str]]
    session: str = ""
    scope: str = ""
    """With `session`: whose prompts leave the trace even if they led to no memory."""
    withdrawn: bool = False

    def covers(self, event: TraceEvent) -> bool:
        return (
            bool(self.scope) and event.scope == self.scope and self.session in ("", event.session)
        )


async def restore(services: Services, request: Selection) -> Affected:
    memories = await _selected(services, request)
    undone = (Status.FORGOTTEN, *[Status.SUPERSEDED, Status.ARCHIVED] * bool(request.ids))
    memories = [memory for memory in memories if memory.status in undone]
    return Affected(len(await services.library.revise(memories, changes.restored)))


async def forget(services: Services, request: ForgetRequest) -> Affected:
    if request.erase and request.agent:
        raise MemoraxError("only the user can erase a memory.")
    if request.session or request.whole_scope or request.erase:
        await _drain_inbox(services)
    memories = await _selected(services, request)
    if (request.session or request.whole_scope) and not request.dry_run:
        here = (await locate(services, request)).scope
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

    memories += await _echoes_of(services, memories)
    uses = [event for event in await services.journal.everything() if _tells_of(event, memories)]
    backups = len(automatic_backups(services.home))
    if not request.dry_run:
        scope = "" if request.ids else (await locate(services, request)).scope
        await erase(services, memories, session=request.session, scope=scope)
    return Affected(len(memories), await _out_of_reach(services, memories, uses), backups)


async def mute_episodes(services: Services, memories: list[Memory]) -> None:
    """Call this before they are struck: the rest of an item must not be told in their place."""
    for memory in memories:
        if memory.source.session:
            index = await services.indexes.of(memory.scope)
            if (row := index.row_of(memory.scope, memory.id)) is not None:
                mute = functools.partial(changes.muted, by=memory.id)
                await services.library.revise(told_with(index, row), mute)


async def erase(
    services: Services,
    memories: list[Memory],
    *,
    session: str = "",
    scope: str = "",
    withdrawn: bool = False,
) -> None:
    keys = [(memory.scope, memory.id) for memory in memories]
    erasure = _Erasure(keys=keys, session=session, scope=scope, withdrawn=withdrawn)
    async with services.erasing:
        await finish_erasure(services)  # one that failed half way
        write_atomically(Path(services.home.erasing), codec.encode(erasure))
        await finish_erasure(services)


async def finish_erasure(services: Services) -> None:
    """Erase what the home's record names. The backend calls this at start, in case of a crash."""
    if not (record := read_note(services.home.erasing)):
        return
    library, erasure = services.library, codec.decode(record, _Erasure, services.home.erasing)
    found = [(await library.shelf(scope)).get(memory_id) for scope, memory_id in erasure.keys]
    memories = [memory for memory in found if memory and memory.whole_text]
    traces = [*memories, *await services.lessons.unlearn(memories)]
    # The copies go first: they are recognised by the text, which the tombstone no longer has.
    await services.journal.remove(lambda event: erasure.covers(event) or _tells_of(event, traces))
    if not erasure.withdrawn:  # a teammate has no say over the user's own turns and backups
        Inbox(services.home).remove_holding(_beginnings(memories))
        services.sessions.forget_prompts(lambda prompt: _shares_text(prompt, memories))
        remove_automatic_backups(services.home)
    digests = {codec.derive_id(*wording) for memory in traces for wording in memory.wordings()}
    await services.vectors.discard_everywhere(digests)
    await library.revise(memories, lambda m: m.tombstone(withdrawn=erasure.withdrawn))
    for table in (library.table, services.vectors.table, services.journal.table):
        await table.purge()
    Path(services.home.erasing).unlink()  # noqa: ASYNC240


async def _drain_inbox(services: Services) -> None:
    """A turn that is still on its way would otherwise arrive just after it was forgotten."""
    waiting, deadline = set(Inbox(services.home).names()), time.monotonic() + _DRAIN_SECONDS
    services.worker.wake()
    while waiting.intersection(Inbox(services.home).names()) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.05)


async def _echoes_of(services: Services, memories: list[Memory]) -> list[Memory]:
    scopes = {memory.scope for memory in memories}
    keys = {(memory.scope, memory.id) for memory in memories}
    return [
        memory
        for scope in (list(services.library.active) if USER_SCOPE in scopes else scopes)
        for memory in (await services.library.shelf(scope)).values()
        if (scope, memory.id) not in keys
        and any(keys & {(scope, echo.id), (USER_SCOPE, echo.id)} for echo in memory.notes.echoes)
    ]


def _beginnings(memories: list[Memory]) -> set[str]:
    texts = (text[:_RECOGNISABLE] for m in memories for wording in m.wordings() for text in wording)
    return {text for text in texts if len(text) > 8}


def _shares_text(prompt: str, memories: list[Memory]) -> bool:
    start = prompt.strip()[:_RECOGNISABLE]
    texts = (text for memory in memories for wording in memory.wordings() for text in wording)
    return bool(start) and any(
        start in t or (len(t) > 8 and t[:_RECOGNISABLE] in prompt) for t in texts
    )


def _tells_of(event: TraceEvent, memories: list[Memory]) -> bool:
    ids = {*event.memories, *event.quoted}
    is_named = any(m.id in ids and m.scope in (event.scope, USER_SCOPE) for m in memories)
    return is_named or _shares_text(event.prompt, memories)


async def _out_of_reach(
    services: Services, memories: list[Memory], uses: list[TraceEvent]
) -> list[str]:
    made = {(m.source.client, m.source.session) for m in memories if m.source.client}
    told = {(event.client, event.session) for event in uses if event.quoted and event.client}
    copies = [
        f"{client}'s own record of session {session}" for client, session in sorted(made | told)
    ]
    copies = copies[:20] + [f"{len(copies) - 20} more sessions"] * (len(copies) > 20)
    copies += ["git history"] * any(memory.kind == COMMIT for memory in memories)
    if len(memories) <= _RECOGNISABLE:
        for memory in memories:
            shelf = (await services.library.shelf(memory.scope)).values()
            copies += [
                f"the memory {other.id}, which holds the same text"
                for other in shelf
                if len(memory.text) > 8
                and memory.text in other.whole_text
                and other not in memories
            ][:5]
    return [
        *copies,
        "model providers, or a hosted service, that were sent it",
        "a team store, if you shared it: that follows at the next sync",
        "a stopped mirror, and a mirror's git history",
        "your exports, your own backups and freed disk blocks",
    ]
