"""What an extension's `Host` asks of the backend."""

import itertools
import json
from datetime import UTC, datetime

import attrs
import numpy as np

from memorax import sdk
from memorax.capture.cleaning import Cleaner
from memorax.capture.keeping import source_now
from memorax.curation import changes
from memorax.operations.asking import Agent, Request, find_memory, locate
from memorax.operations.services import Services
from memorax.operations.views import Changed
from memorax.recall.closeness import closeness
from memorax.recall.episodes import may_be_told
from memorax.recall.lines import users_words
from memorax.recall.query import as_query, parse_query
from memorax.settings.codec import derive_id
from memorax.store.memory import Memory, Notes, Status


@attrs.frozen(kw_only=True)
class KindRequest(Request):
    kind: str
    limit: int
    this_branch: bool
    attended: bool = False


@attrs.frozen
class Stored:
    memories: list[sdk.StoredMemory]


async def of_kind(services: Services, request: KindRequest) -> Stored:
    location = await locate(services, request)
    here, index = source_now(location), await services.indexes.of(location.scope)

    def is_wanted(row: int) -> bool:
        source, notes = index.memories[row].source, index.memories[row].notes
        if request.this_branch and (source.branch, source.checkout) != (here.branch, here.checkout):
            return False
        if request.attended and notes.headless:
            return False
        is_open = request.attended and notes.unfinished and index.listed[row] and not notes.wrong
        return may_be_told(index, row) or bool(is_open)

    # A session's start waits for this, so only the newest are looked at closely.
    rows = np.array(index.of_kind.get(request.kind, ()), np.intp)
    newest_first = rows[np.argsort(np.array(index.time)[rows], kind="stable")][::-1].tolist()
    wanted = itertools.islice(filter(is_wanted, newest_first), max(request.limit, 0))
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
            )
            for memory in map(index.memories.__getitem__, wanted)
        ]
    )


@attrs.frozen(kw_only=True)
class PutRequest(Request):
    kind: str
    key: str
    text: str
    data: dict[str, str]


@attrs.frozen
class Put:
    id: str


async def put(services: Services, request: PutRequest) -> Put:
    location, agent = await locate(services, request, reads=False), request.agent or Agent()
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


@attrs.frozen(kw_only=True)
class RetireRequest(Request):
    id: str


async def retire(services: Services, request: RetireRequest) -> Changed:
    location = await locate(services, request, reads=False)
    memory = await find_memory(services, location.scope, request.id)
    retired = await services.library.revise([memory], lambda m: changes.ended(m, Status.ARCHIVED))
    return Changed.of(retired)


@attrs.frozen(kw_only=True)
class SimilarityRequest(Request):
    text: str
    others: tuple[str, ...]


@attrs.frozen
class Similarities:
    values: list[float]


async def similarity(services: Services, request: SimilarityRequest) -> Similarities:
    index = await services.indexes.of((await locate(services, request)).scope)
    encoder = services.indexes.encoder
    query = parse_query(as_query(request.text), encoder)
    return Similarities([closeness(index, encoder, query, other) for other in request.others])


@attrs.frozen
class Folder:
    folder: str


async def folder(services: Services, request: Request) -> Folder:
    """Give the folder of an agent's session, if the project's rules let it read there."""
    return Folder(str((await locate(services, request)).place.folder))
