"""Import records, and the turns of past sessions."""

import asyncio
from collections import Counter
from pathlib import Path

import attrs

from memorax.api.imports import Import, Imported, ImportRecordsRequest, ImportTurnsRequest, Outcome
from memorax.api.records import Source
from memorax.api.request import Caller
from memorax.capture.copies import counted_once, withdraw_copies
from memorax.capture.guarded_work import without_guarded
from memorax.capture.intake import cleaned
from memorax.capture.records import memory_of
from memorax.capture.rewrites import without_rewrites
from memorax.capture.turns import instructive, keep_turns, memories_of
from memorax.capture.versions import keep
from memorax.operations.missed_turns import only_missed
from memorax.operations.services import Services
from memorax.plugins.turns import is_blank
from memorax.redaction.cleaner import Cleaner
from memorax.settings.errors import MemoraxError
from memorax.staleness.anchors import anchored
from memorax.store.memory import PLAN, Memory
from memorax.text.display import well_formed


async def import_records(
    services: Services, caller: Caller, request: ImportRecordsRequest
) -> Imported:
    location = await services.locate(caller.cwd)
    if not request.own_scopes:
        origins = {record.scope for record in request.records} - {location.scope}
        if any(map(services.locator.is_sealed, origins)):
            raise MemoraxError(
                "the file holds memories of a sealed project, which cannot go into another.",
                "import it with --all, or in that project.",
            )

    clean = Cleaner.of(services.home)

    def convert() -> dict[str, list[Memory]]:
        by_scope: dict[str, list[Memory]] = {}
        for record in request.records:
            scope, checkout = location.scope, location.checkout.id
            if request.own_scopes:
                scope, checkout = well_formed(record.scope) or scope, record.source.checkout
            if (memory := memory_of(record, scope, checkout, clean)).whole_text:
                by_scope.setdefault(scope, []).append(memory)
        if location.scope in by_scope and not request.own_scopes:
            by_scope[location.scope] = anchored(by_scope[location.scope], location)
        return by_scope

    by_scope = await asyncio.to_thread(convert)
    outcomes: Counter[Outcome] = Counter()
    library, begun = services.library, request.begun
    if request.from_git and (commits := by_scope.get(location.scope)):
        shelf = await library.shelf(location.scope)
        by_scope[location.scope] = await without_rewrites(shelf, commits, location.place.root)
        outcomes[Outcome.UNCHANGED] = len(commits) - len(by_scope[location.scope])
        begun = begun and attrs.evolve(begun, checkout=location.checkout.id)
    async with services.imports.lock:
        for scope, memories in by_scope.items():
            outcomes.update(await keep(library, scope, memories, services.imports.witness(begun)))
    return Imported(dict(outcomes), list(by_scope), can_be_undone=_is_noted(services, begun))


def _is_noted(services: Services, begun: Import | None) -> bool:
    return bool(begun and services.imports.get(begun.id))


async def import_turns(services: Services, caller: Caller, request: ImportTurnsRequest) -> Imported:
    folder = Path(request.session_folder or request.into)
    # A session that hooks have seen stays where it was pinned.
    session = attrs.evolve(services.sessions.get(request.client, request.session))
    adapter = services.plugins.adapter(request.client)
    own = await services.locator.session(session, folder, adapter, request.remote)
    location = await services.locate(request.into) if request.into else own
    if location is None or not (location.policy | (own or location).policy).captures(
        request.client
    ):
        return Imported({}, [], withheld=True)
    if own and own.policy.sealed and own.scope != location.scope:
        return Imported({}, [], withheld=True)
    session.read_guarded_at, session.is_in_guarded_work = None, False
    allowed = await asyncio.to_thread(
        without_guarded, request.turns, services.locator, location, session, folder
    )
    clean = Cleaner.of(services.home)
    turns = await asyncio.to_thread(list, (cleaned(turn, clean) for turn in allowed))
    source = Source(
        client=request.client, session=well_formed(request.session), checkout=location.checkout.id
    )
    scope, library, wanted = location.scope, services.library, turns
    if request.only_missed:
        wanted = await only_missed(services, scope, session, turns, request.history_until)
    found = memories_of(wanted, location, source, folder)
    memories = await counted_once(library, scope, found)
    memories = await asyncio.to_thread(anchored, memories, location)
    async with services.imports.lock:
        witness = services.imports.witness(request.begun)
        outcomes = await keep_turns(library, scope, memories, wanted, request.client, witness)
        teaching = instructive(wanted, await library.shelf(scope), request.client)
        lessons = await services.lessons.learn(
            scope, teaching, source, location.place.root, witness
        )
    await withdraw_copies(library, scope, memories)
    new = {m.id: m for m in memories if outcomes[m.id] is Outcome.STORED}.values()
    left_out = Counter(
        project_rule=len(request.turns) - len(turns),
        kept_out=len(turns) - len(wanted),
        blank=sum(map(is_blank, wanted)),
        copy=len(found) - len(memories),
    )
    return Imported(
        dict(Counter(outcomes.values())),
        [scope],
        left_out=dict(+left_out),
        unfinished=sum(memory.notes.unfinished for memory in new),
        lessons=lessons,
        plans=sum(memory.kind == PLAN for memory in new),
        can_be_undone=_is_noted(services, request.begun),
    )
