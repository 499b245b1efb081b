"""Keep the files that extensions offer to search in step with the work tree."""

from datetime import UTC, datetime

import attrs

from memorax import sdk
from memorax.api.records import Notes, Source, Status
from memorax.operations.extension_calls import gather, host_of
from memorax.operations.services import Services
from memorax.plugins.extension import Extension
from memorax.redaction.cleaner import Cleaner
from memorax.scope.locator import Location
from memorax.settings.codec import derive_id
from memorax.store.memory import Memory

_DOCUMENT_SECONDS = 5


def document_tree(location: Location) -> str:
    return derive_id(str(location.place.root))


async def refresh_documents(services: Services, location: Location) -> None:
    """Bring the scope's documents from this work tree in step with the files."""

    def ask(extension: Extension) -> list[sdk.Document]:
        return extension.documents(host_of(services, extension, location))

    await services.reconciler.at(location)
    documents, complete = await gather(services, "memorax_documents", ask, _DOCUMENT_SECONDS)
    tree = document_tree(location)
    if not complete or services.documents.get((location.scope, tree)) == documents:
        return
    clean, shelf = Cleaner.of(services.home), await services.library.lazy_shelf(location.scope)
    index = await services.indexes.of(location.scope)
    async with services.library.change(location.scope) as changed:
        stored = filter(None, (shelf.get(index.memories[row].id) for row in index.document_rows))
        gone = {memory.id: memory for memory in stored if memory.notes.document_of == tree}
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
            gone.pop(memory.id, None)
            known = held if (held := shelf.get(memory.id)) and held.notes.document_of else None
            if known is None or (known.text != memory.text and known.status is Status.ACTIVE):
                changed[memory.id] = attrs.evolve(memory, notes=known.notes) if known else memory
        changed |= {key: memory.tombstone() for key, memory in gone.items()}
    services.documents[location.scope, tree] = documents
