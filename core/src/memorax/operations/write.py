"""Write a memory of an extension's kind, with its data and links, and read the links."""

import json
import re
import uuid
from datetime import UTC, datetime

import attrs

from memorax.api.memories import Linked, Links, LinksRequest, WriteRequest, Written
from memorax.api.records import Link, LinkKind, Status
from memorax.api.request import Agent, Caller
from memorax.capture.records import record_of
from memorax.curation import changes
from memorax.operations.caller import find_memory, locate, refuse_to_leak
from memorax.operations.memories import anchored_now, cleaned_text
from memorax.operations.services import Services
from memorax.operations.views import summary_of
from memorax.recall.links import neighbours
from memorax.redaction.cleaner import Cleaner, cleaned_data
from memorax.scope.locator import Location
from memorax.scope.registry import USER_SCOPE
from memorax.scope.sources import file_names, source_now
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.store.memory import Memory
from memorax.text.standard_input import MAX_TEXT_CHARACTERS

MAX_LINKS = 200
_WORD = re.compile(r"[a-z][a-z0-9_]{0,39}")


async def write(services: Services, caller: Caller, request: WriteRequest) -> Written:
    location = await locate(services, caller, reads=False)
    if request.kind:
        memory = _new(request, caller, location)
    else:
        await locate(services, caller)  # the answer tells what it says
        memory = await find_memory(services, location.scope, request.id)
    if memory.scope == USER_SCOPE:
        refuse_to_leak(location)
    text = None if request.text is None else await cleaned_text(services, request.text)
    data = {key: cleaned_data(v, Cleaner.of(services.home)) for key, v in request.data.items()}
    added = [await _checked(services, location, memory, link) for link in request.link]

    # Before the lock, which all capture waits for: this asks git and extensions.
    draft = _with_links(memory, added, request.unlink)
    draft = attrs.evolve(draft, text=text or draft.text)
    is_altered = (draft.text, draft.files) != (memory.text, memory.files)
    anchors = None
    if is_altered and not location.place.gone:
        anchors = (await anchored_now(services, draft, location)).notes

    shelf = await services.library.shelf(memory.scope)
    async with services.library.change(memory.scope) as changed:
        known = shelf.get(memory.id)
        if known and known.status is Status.FORGOTTEN:
            return Written(False, None)
        if known and (request.kind or request.expected_revision not in (None, known.revision)):
            return Written(False, record_of(known))
        before = known or memory
        memory = _with_links(_with_data(before, data), added, request.unlink)
        if text is not None and text != before.text:
            memory = changes.rewritten(memory, text) if known else attrs.evolve(memory, text=text)
        if anchors is not None:
            now = changes.anchored_like(memory, anchors)
            memory = now if memory.text != before.text else _with_anchors_kept(before, now)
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


def _with_anchors_kept(before: Memory, now: Memory) -> Memory:
    """A new link does not make a stale memory true again."""
    if not before.notes.tree:
        return now
    unlinked = set(before.files) - set(now.files)
    kept = {each.path: each for each in before.notes.anchors if each.path not in unlinked}
    linked = set(now.files) - set(before.files) - set(kept)
    anchors = (*kept.values(), *(each for each in now.notes.anchors if each.path in linked))
    return changes.anchored_like(now, attrs.evolve(before.notes, anchors=anchors))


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
