"""Adding a memory, and editing one."""

import asyncio
import json
from datetime import UTC, datetime

import attrs

from memorax.capture.cleaning import MAX_TEXT_CHARACTERS, Cleaner
from memorax.capture.keeping import file_names, source_now
from memorax.curation import changes
from memorax.curation.conflicts import similar_to
from memorax.operations.asking import Agent, Request, find_memory, locate, refuse_to_leak
from memorax.operations.services import Services
from memorax.operations.views import Changed, Summary
from memorax.scope.locator import Location
from memorax.scope.registry import USER_SCOPE
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.staleness.anchoring import anchored
from memorax.store.memory import FACT, NO_NOTES, Memory, Notes, Status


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


@attrs.frozen(kw_only=True)
class AddRequest(Request):
    text: str
    files: tuple[str, ...] = ()
    supersedes: str = ""
    everywhere: bool = False
    data: dict[str, str] = attrs.field(factory=dict)


@attrs.frozen
class Added:
    id: str
    similar: list[Summary]


async def add(services: Services, request: AddRequest) -> Added:
    text = await cleaned_text(services, request.text)
    location, agent = await locate(services, request, reads=False), request.agent or Agent()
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
    if request.agent and not location.policy.recalls(agent.client):
        return Added(new.id, [])
    index = await services.indexes.of(location.scope)
    return Added(new.id, [Summary.of(m) for m in similar_to(index, services.indexes.encoder, new)])


@attrs.frozen(kw_only=True)
class EditRequest(Request):
    id: str
    text: str
    expected_revision: int | None = None


async def edit(services: Services, request: EditRequest) -> Changed:
    """Of a turn, this replaces the answer."""
    text, location = await cleaned_text(services, request.text), await locate(services, request)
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
        return changes.anchored_like(changes.rewritten(current, text), now)

    return Changed.of(await services.library.revise([memory], edited))
