"""Take memories off the disk, with all that was derived from them, even across a crash."""

from pathlib import Path

import attrs

from memorax.api.trace import TraceEvent
from memorax.curation.masks import masked
from memorax.inbox.queue import Inbox
from memorax.operations.services import Services
from memorax.redaction.cleaner import Cleaner
from memorax.scope.registry import USER_SCOPE
from memorax.settings import codec
from memorax.settings.files import write_atomically
from memorax.settings.home import read_note
from memorax.store.backups import remove_automatic_backups
from memorax.store.memory import COMMIT, Memory

_RECOGNISABLE = 40


@attrs.frozen(kw_only=True)
class _Erasure:
    keys: list[tuple[str, str]]
    session: str = ""
    scope: str = ""
    """With `session`: whose prompts leave the trace even if they led to no memory."""
    withdrawn: bool = False
    only_secrets: bool = False

    def covers(self, event: TraceEvent) -> bool:
        return (
            bool(self.scope) and event.scope == self.scope and self.session in ("", event.session)
        )


async def erase(
    services: Services,
    memories: list[Memory],
    *,
    session: str = "",
    scope: str = "",
    withdrawn: bool = False,
) -> None:
    keys = [(memory.scope, memory.id) for memory in memories]
    await _begin(services, _Erasure(keys=keys, session=session, scope=scope, withdrawn=withdrawn))


async def mask_stored(services: Services, keys: list[tuple[str, str]]) -> None:
    """Erase just the secrets in these memories."""
    await _begin(services, _Erasure(keys=keys, only_secrets=True))


async def _begin(services: Services, erasure: _Erasure) -> None:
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
    await (_mask if erasure.only_secrets else _bury)(services, erasure, memories)
    for store in (library, services.vectors.table, services.journal.table):
        await store.purge()
    Path(services.home.erasing).unlink()  # noqa: ASYNC240


async def _mask(services: Services, erasure: _Erasure, memories: list[Memory]) -> None:
    clean = Cleaner.of(services.home)

    def holds_one(*texts: str) -> bool:
        return any(clean.masked(text) != text for text in texts)

    # An excerpt may hold a value without the name that gives it away.
    await services.journal.remove(lambda e: tells_of(e, memories) or holds_one(e.prompt, e.context))
    services.sessions.forget_prompts(holds_one)
    if memories:
        remove_automatic_backups(services.home)
    wordings = (wording for memory in memories for wording in memory.wordings())
    digests = {codec.derive_id(*wording) for wording in wordings if holds_one(*wording)}
    await services.vectors.discard_everywhere(digests)
    await services.library.revise(memories, lambda memory: masked(memory, clean))


async def _bury(services: Services, erasure: _Erasure, memories: list[Memory]) -> None:
    traces = [*memories, *await services.lessons.unlearn(memories)]
    # The copies go first: they are recognised by the text, which the tombstone no longer has.
    await services.journal.remove(lambda event: erasure.covers(event) or tells_of(event, traces))
    if not erasure.withdrawn:  # a teammate has no say over the user's own turns and backups
        Inbox(services.home).remove_holding(_beginnings(memories))
        services.sessions.forget_prompts(lambda prompt: _shares_text(prompt, memories))
        remove_automatic_backups(services.home)
    digests = {codec.derive_id(*wording) for memory in traces for wording in memory.wordings()}
    await services.vectors.discard_everywhere(digests)
    await services.library.revise(memories, lambda m: m.tombstone(withdrawn=erasure.withdrawn))


async def echoes_of(services: Services, memories: list[Memory]) -> list[Memory]:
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


def tells_of(event: TraceEvent, memories: list[Memory]) -> bool:
    ids = {*event.memories, *event.quoted}
    is_named = any(m.id in ids and m.scope in (event.scope, USER_SCOPE) for m in memories)
    return is_named or _shares_text(event.prompt, memories)


async def out_of_reach(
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
