"""Adding and importing memories."""

import asyncio
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax.capture.cleaning import MAX_TEXT_CHARACTERS, clean
from memorax.capture.intake import clean_turn
from memorax.capture.keeping import Outcome, file_names, keep, memories_of, source_now
from memorax.capture.records import Record
from memorax.operations.services import Services
from memorax.redaction.secrets import well_formed
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.store.memory import FACT, Memory, Source


@attrs.frozen(kw_only=True)
class AddRequest:
    cwd: str
    text: str
    files: tuple[str, ...] = ()


@attrs.frozen
class AddResponse:
    id: str


async def add(services: Services, request: AddRequest) -> AddResponse:
    if len(request.text) > MAX_TEXT_CHARACTERS:
        raise MemoraxError(f"the text is over {MAX_TEXT_CHARACTERS:,} characters.", "split it.")
    text = await asyncio.to_thread(clean, request.text.strip())
    if not text:
        raise MemoraxError("there is no text to remember.", 'try `memorax add "We use pnpm"`.')
    location = await services.locate(request.cwd)
    memory = Memory(
        scope=location.scope,
        id=derive_id(FACT, text),
        kind=FACT,
        text=text,
        created_at=datetime.now(UTC),
        source=source_now(location),
        files=file_names(request.files, location.place, Path(request.cwd)),
    )
    await keep(services.library, location.scope, [memory])
    return AddResponse(memory.id)


@attrs.frozen(kw_only=True)
class ImportRequest:
    cwd: str
    records: list[Record]
    own_scopes: bool = False


@attrs.frozen
class ImportResponse:
    outcomes: dict[Outcome, int]
    scopes: list[str]
    withheld: bool = False


async def import_records(services: Services, request: ImportRequest) -> ImportResponse:
    location = await services.locate(request.cwd)
    if not request.own_scopes:
        origins = {record.scope for record in request.records} - {location.scope}
        if any(map(services.locator.is_sealed, origins)):
            raise MemoraxError(
                "the file holds memories of a sealed project, which cannot go into another.",
                "import it with --all, or in that project.",
            )

    def convert() -> dict[str, list[Memory]]:
        by_scope: dict[str, list[Memory]] = {}
        for record in request.records:
            scope, checkout = location.scope, location.checkout.id
            if request.own_scopes:
                scope, checkout = well_formed(record.scope) or scope, record.source.checkout
            by_scope.setdefault(scope, []).append(record.to_memory(scope, checkout))
        return by_scope

    by_scope = await asyncio.to_thread(convert)
    outcomes: Counter[Outcome] = Counter()
    for scope, memories in by_scope.items():
        outcomes.update(await keep(services.library, scope, memories))
    return ImportResponse(dict(outcomes), list(by_scope))


@attrs.frozen(kw_only=True)
class TurnsRequest:
    client: str
    session: str
    session_folder: str
    into: str = ""
    """The folder whose scope gets the turns, if not the session's own."""
    turns: list[sdk.Turn]


async def import_turns(services: Services, request: TurnsRequest) -> ImportResponse:
    turns = await asyncio.to_thread(list, map(clean_turn, request.turns))
    folder = Path(request.session_folder or request.into)
    # A session that hooks have seen stays where it was pinned.
    session = attrs.evolve(services.sessions.get(request.client, request.session))
    own = await services.locator.session(session, folder, services.plugins.adapter(request.client))
    location = await services.locate(request.into) if request.into else own
    if location is None or not (location.policy | (own or location).policy).captures(
        request.client
    ):
        return ImportResponse({}, [], withheld=True)
    if own and own.policy.sealed and own.scope != location.scope:
        return ImportResponse({}, [], withheld=True)
    source = Source(
        client=request.client, session=well_formed(request.session), checkout=location.checkout.id
    )
    memories = memories_of(turns, location, source, folder)
    outcomes = await keep(services.library, location.scope, memories)
    return ImportResponse(dict(Counter(outcomes)), [location.scope])
