"""Asking extensions for a prompt's context and a project's documents."""

import asyncio
import logging
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeVar

import attrs

from memorax import sdk
from memorax.capture.cleaning import Cleaner
from memorax.capture.host import PluginHost
from memorax.connection.calls import Json
from memorax.operations.services import Services
from memorax.plugins.extension import Extension
from memorax.recall import pastes
from memorax.recall.query import as_query
from memorax.redaction.private import without_private
from memorax.scope.locator import Location
from memorax.scope.sessions import Session
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.store.memory import Memory, Notes, Source, Status

_CONTEXT_SECONDS = 0.4
_DOCUMENT_SECONDS = 5
_T = TypeVar("_T")
logger = logging.getLogger(__name__)


def host_of(
    services: Services, extension: Extension, location: Location, agent: Json | None = None
) -> PluginHost:
    return PluginHost(services.home, extension.name, location, agent, caller=services.switchboard)


async def gather(
    services: Services, hook: str, ask: Callable[[Extension], list[_T]], seconds: float
) -> tuple[list[_T], bool]:
    """Give what the extensions answered in time, and whether all of them did."""
    loop = asyncio.get_running_loop()
    extensions = [each for each in services.plugins.extensions if each.has(hook)]
    calls = [loop.run_in_executor(services.extension_threads, ask, each) for each in extensions]
    done = (await asyncio.wait(calls, timeout=seconds))[0] if calls else set()
    answers, complete = [], len(done) == len(calls)
    for extension, call in zip(extensions, calls, strict=True):
        if call.cancel():
            logger.warning("the plugin %s took too long in %s", extension.name, hook)
            continue
        try:
            answers += call.result()
        except MemoraxError as error:
            logger.warning("%s", error)
            complete = False
    return answers, complete


async def offers_for(
    services: Services, location: Location, session: Session, text: str, seconds: float
) -> list[sdk.Offer | sdk.Notice]:
    session.prompts += 1
    prompt = sdk.Prompt(
        client=session.client,
        session=session.id,
        typed=pastes.read(as_query(without_private(text))).typed,
        number=session.prompts,
        opens_context=not session.context_opened,
    )
    agent: Json = {"client": session.client, "session": session.id}

    def ask(extension: Extension) -> list[sdk.Offer | sdk.Notice]:
        return extension.context(host_of(services, extension, location, agent), prompt)

    seconds = min(seconds, _CONTEXT_SECONDS)
    offers, complete = await gather(services, "memorax_context", ask, seconds)
    # An extension that was late gets another chance to open the context.
    session.context_opened |= complete or session.prompts > 3
    return [o for o in offers if isinstance(o, sdk.Notice) or o.key not in session.offered]


def document_tree(location: Location) -> str:
    return derive_id(str(location.place.root))


async def refresh_documents(services: Services, location: Location) -> None:
    """Bring the scope's documents from this work tree in step with the files."""

    def ask(extension: Extension) -> list[sdk.Document]:
        return extension.documents(host_of(services, extension, location))

    documents, complete = await gather(services, "memorax_documents", ask, _DOCUMENT_SECONDS)
    tree = document_tree(location)
    if not complete or services.documents.get((location.scope, tree)) == documents:
        return
    clean, shelf = Cleaner.of(services.home), await services.library.shelf(location.scope)
    async with services.library.change(location.scope) as changed:
        gone = {m.id: m for m in shelf.values() if m.notes.document_of == tree}
        for document in documents:
            memory = Memory(
                scope=location.scope,
                id=derive_id(tree, document.path),
                kind=document.kind,
                text=clean(document.text),
                created_at=datetime.now(UTC),
                source=Source(checkout=location.checkout.id),
                files=(document.path,),
                notes=Notes(managed=True, document_of=tree),
            )
            known = gone.pop(memory.id, None)
            if known is None or (known.text != memory.text and known.status is Status.ACTIVE):
                changed[memory.id] = attrs.evolve(memory, notes=known.notes) if known else memory
        changed |= {key: memory.tombstone() for key, memory in gone.items()}
    services.documents[location.scope, tree] = documents
