"""The operations behind the methods that only an extension's `Host` has."""

import itertools
import json
from collections.abc import Iterable
from datetime import UTC, datetime

import attrs
import numpy as np

from memorax import sdk
from memorax.api.host import (
    Folder,
    FolderRequest,
    OfKindRequest,
    Put,
    PutRequest,
    RetireRequest,
    SignIn,
    SignInRequest,
    Similarities,
    SimilarityRequest,
    Stored,
    WakeRequest,
)
from memorax.api.memories import Changed
from memorax.api.records import PERSONAL_KINDS, PREFERENCE, Notes, Status
from memorax.api.request import Agent, Caller, Nothing
from memorax.curation import changes, preferences
from memorax.operations.caller import find_memory, locate
from memorax.operations.services import Services
from memorax.operations.views import as_changed
from memorax.recall.closeness import closeness
from memorax.recall.episodes import may_be_told
from memorax.recall.index import branch_of
from memorax.recall.lines import users_words
from memorax.recall.query import as_query, parse_query
from memorax.redaction.cleaner import Cleaner
from memorax.scope.registry import USER_SCOPE
from memorax.scope.sources import source_now
from memorax.settings.codec import derive_id
from memorax.settings.home import read_note
from memorax.store.memory import Memory


async def of_kind(services: Services, caller: Caller, request: OfKindRequest) -> Stored:
    location = await locate(services, caller)
    here, index = source_now(location), await services.indexes.of(location.scope)

    def is_wanted(row: int) -> bool:
        source, notes = index.memories[row].source, index.memories[row].notes
        if request.this_branch and (source.branch, source.checkout) != (here.branch, here.checkout):
            return False
        if notes.document_of and request.kind in PERSONAL_KINDS:  # from an earlier release
            return False
        if request.attended and notes.headless:
            return False
        is_open = request.attended and notes.unfinished and index.listed[row] and not notes.wrong
        return may_be_told(index, row) or bool(is_open)

    # A session's start waits for this, so only the newest are looked at closely.
    rows = np.array(index.of_kind.get(request.kind, ()), np.intp)
    if request.this_branch:
        rows = rows[np.array(index.branch)[rows] == branch_of(here)]
    newest_first = rows[np.argsort(np.array(index.time)[rows], kind="stable")][::-1].tolist()
    wanted: Iterable[Memory] = (index.memories[row] for row in newest_first if is_wanted(row))
    if request.kind == PREFERENCE:
        wanted = preferences.standing(list(wanted))
    return Stored(
        [
            sdk.StoredMemory(
                id=memory.id,
                user=users_words(memory),
                text=memory.text,
                created_at=memory.created_at,
                client=memory.source.client,
                session=memory.source.session,
                branch=memory.source.branch,
                data=json.loads(memory.data),
                files=memory.files,
                unfinished=memory.notes.unfinished,
                everywhere=memory.scope == USER_SCOPE,
                author=memory.source.author,
            )
            for memory in itertools.islice(wanted, max(request.limit, 0))
        ]
    )


async def put(services: Services, caller: Caller, request: PutRequest) -> Put:
    location, agent = await locate(services, caller, reads=False), caller.agent or Agent()
    clean = Cleaner.of(services.home)
    memory = Memory(
        scope=location.scope,
        id=derive_id(request.kind, request.key),
        kind=request.kind,
        text=clean(request.text),
        created_at=datetime.now(UTC),
        source=source_now(location, agent.client, agent.session),
        notes=Notes(managed=True),
        data=json.dumps({name: clean(value) for name, value in request.data.items()}),
    )
    shelf = await services.library.shelf(location.scope)
    async with services.library.change(location.scope) as changed:
        if (earlier := shelf.get(memory.id)) and earlier.text:
            earlier = changes.revised(earlier, "", memory.text)
            memory = attrs.evolve(memory, history=earlier.history, revision=earlier.revision)
        changed[memory.id] = memory
    return Put(memory.id)


async def retire(services: Services, caller: Caller, request: RetireRequest) -> Changed:
    location = await locate(services, caller, reads=False)
    memory = await find_memory(services, location.scope, request.id)
    retired = await services.library.revise([memory], lambda m: changes.ended(m, Status.ARCHIVED))
    return as_changed(retired)


async def similarity(
    services: Services, caller: Caller, request: SimilarityRequest
) -> Similarities:
    index = await services.indexes.of((await locate(services, caller)).scope)
    encoder = services.indexes.encoder
    query = parse_query(as_query(request.text), encoder)
    return Similarities([closeness(index, encoder, query, other) for other in request.others])


async def folder(services: Services, caller: Caller, request: FolderRequest) -> Folder:
    return Folder(str((await locate(services, caller)).place.folder))


async def wake(services: Services, caller: Caller, request: WakeRequest) -> Nothing:
    if alarm := services.alarms.get(request.plugin):
        alarm.set()
    return Nothing()


async def sign_in(services: Services, caller: Caller, request: SignInRequest) -> SignIn:
    code = services.visitors.invite(request.plugin)
    return SignIn(f"http://127.0.0.1:{read_note(services.home.port)}/sign-in/{code}")
