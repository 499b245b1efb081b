"""Write a memory of an extension's kind, with its data and links, and read the links."""

import asyncio
import json
import re
import uuid
from datetime import UTC, datetime

import attrs

from memorax.api.memories import (
    Linked,
    Links,
    LinksRequest,
    WriteManyRequest,
    WriteRequest,
    Written,
    WrittenMany,
)
from memorax.api.records import NO_NOTES, Link, LinkKind, Notes, Status
from memorax.api.request import Agent, Caller
from memorax.capture.records import record_of
from memorax.curation import changes
from memorax.curation.anchoring import reanchored
from memorax.operations.caller import find_memory, locate, refuse_to_leak
from memorax.operations.memories import cleaned_text
from memorax.operations.services import Services
from memorax.operations.views import summary_of
from memorax.recall.links import neighbours
from memorax.redaction.cleaner import Cleaner, cleaned_data
from memorax.scope.locator import Location
from memorax.scope.registry import USER_SCOPE
from memorax.scope.sources import file_names, source_now
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.staleness.anchors import anchored
from memorax.store.memory import Memory
from memorax.text.standard_input import MAX_TEXT_CHARACTERS

MAX_LINKS = 200
_WORD = re.compile(r"[a-z][a-z0-9_]{0,39}")


@attrs.frozen
class _Draft:
    """A write that has been checked and cleaned."""

    request: WriteRequest
    memory: Memory
    text: str | None
    data: dict[str, object]
    added: list[Link]
    altered: Memory | None
    """The memory as it will be, if it must be anchored anew."""


async def write(services: Services, caller: Caller, request: WriteRequest) -> Written:
    return (await write_many(services, caller, WriteManyRequest([request]))).outcomes[0]


async def write_many(services: Services, caller: Caller, request: WriteManyRequest) -> WrittenMany:
    location = await locate(services, caller, reads=False)
    if not all(each.kind for each in request.writes):
        await locate(services, caller)  # the answer tells what it says
    drafts = [await _draft(services, caller, location, each) for each in request.writes]
    # Before the lock, which all capture waits for: this asks git and extensions.
    anchors = await _anchors(services, location, drafts)

    outcomes: dict[int, Written] = {}
    for scope in dict.fromkeys(draft.memory.scope for draft in drafts):
        shelf = await services.library.shelf(scope)
        async with services.library.change(scope) as changed:
            for number, draft in enumerate(drafts):
                if draft.memory.scope == scope:
                    known = changed.get(draft.memory.id) or shelf.get(draft.memory.id)
                    outcomes[number] = _apply(draft, anchors.get(number), known, changed)
    return WrittenMany([outcomes[number] for number in range(len(drafts))])


async def _draft(
    services: Services, caller: Caller, location: Location, request: WriteRequest
) -> _Draft:
    if request.kind:
        memory = _new(request, caller, location)
    else:
        memory = await find_memory(services, location.scope, request.id)
    if memory.scope == USER_SCOPE:
        refuse_to_leak(location)
    text = None if request.text is None else await cleaned_text(services, request.text)
    data = {key: cleaned_data(v, Cleaner.of(services.home)) for key, v in request.data.items()}
    added = [await _checked(services, location, memory, link) for link in request.link]
    after = attrs.evolve(_with_links(memory, added, request.unlink), text=text or memory.text)
    is_altered = (after.text, after.files) != (memory.text, memory.files)
    altered = after if is_altered and not location.place.gone else None
    return _Draft(request, memory, text, data, added, altered)


async def _anchors(
    services: Services, location: Location, drafts: list[_Draft]
) -> dict[int, Notes]:
    """Give the new anchors by the draft's place. What holds in all projects has none."""
    bare = {
        number: changes.anchored_like(draft.altered, NO_NOTES)
        for number, draft in enumerate(drafts)
        if draft.altered
    }
    if own := {number: memory for number, memory in bare.items() if memory.scope != USER_SCOPE}:
        found = await asyncio.to_thread(anchored, own.values(), location, services.definitions)
        bare.update(zip(own, found, strict=True))
    return {number: memory.notes for number, memory in bare.items()}


def _apply(
    draft: _Draft, anchors: Notes | None, known: Memory | None, changed: dict[str, Memory]
) -> Written:
    request, text = draft.request, draft.text
    if known and known.status is Status.FORGOTTEN:
        return Written(False, None)
    if known and (request.kind or request.expected_revision not in (None, known.revision)):
        return Written(False, record_of(known))
    before = known or draft.memory
    memory = _with_links(_with_data(before, draft.data), draft.added, request.unlink)
    if text is not None and text != before.text:
        memory = changes.rewritten(memory, text) if known else attrs.evolve(memory, text=text)
    if anchors is not None:
        memory = reanchored(before, memory, anchors)
    if memory != known:
        revision = known.revision + 1 if known else 1
        memory = changed[memory.id] = attrs.evolve(memory, revision=revision)
    return Written(True, record_of(memory))


def _new(request: WriteRequest, caller: Caller, location: Location) -> Memory:
    if not (_WORD.fullmatch(request.kind) and request.text and request.id.isprintable()):
        raise MemoraxError("a new memory needs a text, and a kind that is one lower-case word.")
    agent = caller.agent or Agent()
    return Memory(
        scope=location.scope,
        id=request.id or derive_id(uuid.uuid4().hex),
        kind=request.kind,
        text="",
        created_at=(request.created_at or datetime.now(UTC)).astimezone(UTC),
        source=source_now(location, agent.client, agent.session),
    )


async def _checked(services: Services, location: Location, memory: Memory, link: Link) -> Link:
    if not _WORD.fullmatch(link.relation):
        raise MemoraxError(f"{link.relation[:50]!r} is no relation.", "write it like depends_on.")
    if link.kind is LinkKind.MEMORY:
        target = await find_memory(services, memory.scope, link.target)
        if target.id == memory.id:
            raise MemoraxError("a memory cannot link to itself.")
        if target.status is Status.FORGOTTEN:
            raise MemoraxError(f"{target.id} is forgotten.", "`memorax restore` brings it back.")
        return attrs.evolve(link, target=target.id)
    if not (link.path and link.target.isprintable() and len(link.target) <= 1000):
        raise MemoraxError(f"{link.target[:50]!r} is no {link.kind}.", "give PATH or PATH:NAME.")
    [path] = file_names([link.path], location.place, location.place.root)
    is_secret = Cleaner.of(services.home).masked(link.target) != link.target
    if is_secret and not (location.place.root / path).exists():
        raise MemoraxError("that link looks like a secret, and names no file.", "give a path.")
    return attrs.evolve(link, target=path + link.target[len(link.path) :])


def _with_data(memory: Memory, data: dict[str, object]) -> Memory:
    merged = {key: v for key, v in (json.loads(memory.data) | data).items() if v is not None}
    if len(encoded := json.dumps(merged)) > MAX_TEXT_CHARACTERS:
        raise MemoraxError(f"the data is over {MAX_TEXT_CHARACTERS:,} characters.", "give less.")
    return attrs.evolve(memory, data=encoded) if data else memory


def _with_links(memory: Memory, added: list[Link], removed: tuple[Link, ...]) -> Memory:
    """A linked file is one that the memory concerns, so that filters and staleness know of it."""
    kept = [link for link in memory.notes.links if link not in removed or link in added]
    if len(links := tuple(dict.fromkeys((*kept, *added)))) > MAX_LINKS:
        raise MemoraxError(f"a memory can have {MAX_LINKS} links.", "remove some.")
    unlinked = {link.path for link in memory.notes.links if link not in kept}
    files = (*(f for f in memory.files if f not in unlinked), *(link.path for link in links))
    files = tuple(filter(None, dict.fromkeys(files)))
    return attrs.evolve(changes.noted(memory, links=links), files=files)


async def links(services: Services, caller: Caller, request: LinksRequest) -> Links:
    scope = (await locate(services, caller)).scope
    memory, index = await find_memory(services, scope, request.id), await services.indexes.of(scope)
    return Links(
        [
            Linked(
                relation=each.relation,
                is_incoming=each.is_incoming,
                status=index.memories[each.row].status,
                memory=summary_of(index.memories[each.row]),
            )
            for each in neighbours(index, memory)
        ]
    )
