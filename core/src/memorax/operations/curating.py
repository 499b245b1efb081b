"""Adding and correcting memories."""

import asyncio
import enum
import json
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax.capture.cleaning import MAX_TEXT_CHARACTERS, Cleaner
from memorax.capture.keeping import file_names, source_now
from memorax.curation import changes
from memorax.curation.conflicts import conflicts, similar_to
from memorax.curation.tidying import clutter
from memorax.operations.asking import Agent, Request, find_memory, locate
from memorax.operations.services import Services
from memorax.operations.views import Summary
from memorax.scope.locator import Location
from memorax.scope.registry import USER_SCOPE
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.staleness.anchoring import anchored
from memorax.store.memory import FACT, Memory, Status


async def _cleaned(services: Services, text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise MemoraxError(f"the text is over {MAX_TEXT_CHARACTERS:,} characters.", "split it.")
    if not (text := await asyncio.to_thread(Cleaner.of(services.home), text.strip())):
        raise MemoraxError("there is no text to remember.", "give one that is not all private.")
    return text


async def _anchored_now(memory: Memory, location: Location) -> Memory:
    memory = changes.noted(memory, tree="", anchors=(), marks=())
    if memory.scope == USER_SCOPE:
        return memory
    return (await asyncio.to_thread(anchored, [memory], location, live=True))[0]


def _refuse_to_leak(location: Location) -> None:
    if location.policy.sealed or location.policy.clients is not None:
        raise MemoraxError(
            "this project is sealed or open to some clients only, so nothing may leave it.",
            "see `memorax rules`.",
        )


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
    text = await _cleaned(services, request.text)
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
        _refuse_to_leak(location)
    source = source_now(location, agent.client, agent.session)
    new = Memory(
        scope=scope,
        id=derive_id(FACT, text),
        kind=FACT,
        text=text,
        created_at=datetime.now(UTC),
        source=source,
        data=json.dumps({key: Cleaner.of(services.home)(v) for key, v in request.data.items()}),
        files=file_names(request.files, location.place, Path(request.cwd)),
    )
    new = await _anchored_now(new, location)
    shelf = await services.library.shelf(scope)
    async with services.library.change(scope) as changed:
        # A text said again after its memory ended, or was edited, is a memory of its own.
        while (known := shelf.get(new.id)) and (known.status, known.text) != (Status.ACTIVE, text):
            new = attrs.evolve(new, id=derive_id(new.id))
        if known:
            files = tuple(dict.fromkeys(known.files + new.files))
            renewed = {name: getattr(new.notes, name) for name in ("anchors", "marks", "tree")}
            new = attrs.evolve(
                changes.noted(known, **renewed) if new.notes.tree else known, files=files
            )
        changed[new.id] = new
    if old and (old.scope, old.id) != (scope, new.id):
        await services.library.revise([old], lambda m: changes.ended(m, Status.SUPERSEDED, new.id))
    if request.agent and not location.policy.recalls(agent.client):
        return Added(new.id, [])
    index = await services.indexes.of(location.scope)
    return Added(new.id, [Summary.of(m) for m in similar_to(index, services.indexes.encoder, new)])


@attrs.frozen
class Changed:
    memories: list[Summary]

    @classmethod
    def of(cls, memories: list[Memory]) -> "Changed":
        return cls([Summary.of(memory) for memory in memories])


@attrs.frozen(kw_only=True)
class EditRequest(Request):
    id: str
    text: str


async def edit(services: Services, request: EditRequest) -> Changed:
    """Of a turn, this replaces the answer."""
    text, location = await _cleaned(services, request.text), await locate(services, request)
    memory = await find_memory(services, location.scope, request.id)
    if memory.scope == USER_SCOPE:
        _refuse_to_leak(location)
    now = (await _anchored_now(attrs.evolve(memory, text=text), location)).notes

    def edited(current: Memory) -> Memory:
        current = changes.revised(current, current.user, text)
        anchors = {"anchors": now.anchors, "marks": now.marks, "tree": now.tree}
        return changes.noted(current, edited=True, wrong=False, echoes=(), **anchors)

    return Changed.of(await services.library.revise([memory], edited))


class Judgement(enum.StrEnum):
    USEFUL = "useful"
    WRONG = "wrong"
    PIN = "pin"
    UNPIN = "unpin"


@attrs.frozen(kw_only=True)
class JudgeRequest(Request):
    id: str
    verdict: Judgement


async def judge(services: Services, request: JudgeRequest) -> Changed:
    def judged(memory: Memory) -> Memory:
        match request.verdict:
            case Judgement.USEFUL:
                return changes.noted(memory, useful=memory.notes.useful + 1, wrong=False)
            case Judgement.WRONG:
                return changes.noted(memory, useful=0, wrong=True)
        return changes.noted(memory, pinned=request.verdict is Judgement.PIN)

    memory = await find_memory(services, (await locate(services, request)).scope, request.id)
    return Changed.of(await services.library.revise([memory], judged))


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
        _refuse_to_leak(location)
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
    await services.library.revise(leaving, changes.tombstone)
    return Changed.of(list(changed.values()))


@attrs.frozen
class Conflicts:
    conflicts: list[tuple[Summary, Summary]]


async def list_conflicts(services: Services, request: Request) -> Conflicts:
    index = await services.indexes.of((await locate(services, request)).scope)
    return Conflicts([(Summary.of(a), Summary.of(b)) for a, b in conflicts(index)[:200]])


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
