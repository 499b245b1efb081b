"""The memories that a client's turns become: each turn, and each plan that the user approved."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.imports import Outcome
from memorax.api.records import NO_NOTES, Notes, Source, Status
from memorax.capture.versions import keep
from memorax.curation.changes import active, ended, noted
from memorax.plugins.turns import is_blank
from memorax.scope.locator import Location
from memorax.scope.sources import file_names
from memorax.settings.codec import derive_id
from memorax.store.library import Library, Witness
from memorax.store.memory import PLAN, TURN, Memory


def id_of(client: str, turn_id: str) -> str:
    return derive_id(client, turn_id)


def memories_of(
    turns: Iterable[sdk.Turn], location: Location, source: Source, cwd: Path
) -> list[Memory]:
    """Make memories of cleaned turns, leaving out the blank ones."""
    memories: list[Memory] = []
    for turn in turns:
        if is_blank(turn):
            continue
        notes = Notes(unfinished=turn.unfinished, headless=turn.headless, copied=turn.copied)
        memory = Memory(
            scope=location.scope,
            id=id_of(source.client, turn.id),
            kind=TURN,
            user=turn.user,
            text=turn.assistant,
            created_at=turn.at.astimezone(UTC),
            source=source,
            files=file_names(turn.files, location.place, cwd),
            notes=NO_NOTES if notes == NO_NOTES else notes,
        )
        memories += [memory, *_plans(turn, memory)]
    return memories


def _plans(turn: sdk.Turn, memory: Memory) -> Iterator[Memory]:
    """A plan is named by its text, since it may be approved in one session and begin the next."""
    notes = Notes(approved_in=memory.id, headless=turn.headless)
    for text in filter(None, map(str.strip, turn.plans)):
        plan_id = derive_id(PLAN, sdk.digest(text))
        yield attrs.evolve(memory, id=plan_id, kind=PLAN, user="", text=text, notes=notes)


def is_withheld(memory: Memory | None) -> bool:
    """Whether the user forgot or erased it."""
    return memory is not None and memory.status is Status.FORGOTTEN and not memory.notes.withdrawn


def instructive(
    turns: Iterable[sdk.Turn], shelf: Mapping[str, Memory], client: str
) -> list[sdk.Turn]:
    """Give those to learn from: no copy, and none that the user took out."""
    kept = (turn for turn in turns if not (turn.copied or is_blank(turn)))
    return [turn for turn in kept if not is_withheld(shelf.get(id_of(client, turn.id)))]


async def keep_turns(
    library: Library,
    scope: str,
    memories: Sequence[Memory],
    turns: Iterable[sdk.Turn],
    client: str,
    witness: Witness | None = None,
) -> dict[str, Outcome]:
    """Store what `memories_of` made of the turns, and give the outcomes by id."""
    shelf = await library.shelf(scope)
    if undone := {id_of(client, turn_id) for turn in turns for turn_id in turn.undoes}:
        async with library.change(scope) as changed:
            changed.update((memory.id, memory) for memory in _rewound(shelf, undone))
    if plans := [memory for memory in memories if memory.kind == PLAN]:
        async with library.change(scope) as changed:
            changed.update((memory.id, memory) for memory in _approved_again(shelf, plans))
    # A turn that the user took out must not come back as its plan.
    unwanted = {plan.id for plan in plans if is_withheld(shelf.get(plan.notes.approved_in))}
    wanted = [memory for memory in memories if memory.id not in unwanted]
    outcomes = dict.fromkeys((memory.id for memory in memories), Outcome.UNCHANGED)
    for memory, outcome in zip(wanted, await keep(library, scope, wanted, witness), strict=True):
        if outcomes[memory.id] is Outcome.UNCHANGED:
            outcomes[memory.id] = outcome
    return outcomes


def _rewound(shelf: Mapping[str, Memory], undone: set[str]) -> Iterator[Memory]:
    """Only once each, so that what the user restores stays."""
    for memory in shelf.values():
        is_undone = memory.id in undone or memory.notes.approved_in in undone
        if is_undone and memory.status is Status.ACTIVE and not memory.notes.rewound:
            yield noted(ended(memory, Status.ARCHIVED), rewound=True)


def _approved_again(shelf: Mapping[str, Memory], plans: list[Memory]) -> Iterator[Memory]:
    for plan in plans:
        earlier, turn = shelf.get(plan.id), plan.notes.approved_in
        is_undone = earlier and earlier.notes.rewound and earlier.status is Status.ARCHIVED
        if earlier and is_undone and earlier.notes.approved_in != turn:
            yield noted(active(earlier), rewound=False, approved_in=turn)
