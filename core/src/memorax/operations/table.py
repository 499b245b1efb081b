"""The handler of every operation. Its annotations name the request that it answers."""

import functools
import json
from collections.abc import Awaitable, Callable
from typing import Any, get_type_hints

import attrs

from memorax.api.request import Caller, Request
from memorax.operations import (
    backend,
    backups,
    change_feed,
    code_memories,
    curation,
    export,
    forget,
    host,
    import_history,
    imported_notes,
    imports,
    kept,
    lessons,
    memories,
    recall,
    redaction,
    scopes,
    search,
    sessions,
    trace,
    write,
)
from memorax.operations.services import Services
from memorax.settings import codec


@attrs.frozen
class Operation:
    handler: Callable[[Services, Caller, Any], Awaitable[object]]
    reaches_files: bool = False
    """It can change a preference, and answers only once the files have followed."""

    @functools.cached_property
    def request_type(self) -> type[Request[Any]]:
        kind: type[Request[Any]] = get_type_hints(self.handler)["request"]
        return kind

    @property
    def name(self) -> str:
        return self.request_type.operation()

    async def answer(self, services: Services, body: bytes) -> bytes:
        with codec.explaining("the request"):
            fields = json.loads(body)
            caller = codec.converter.structure(fields, Caller)
            request = codec.converter.structure(fields, self.request_type)
        response = await self.handler(services, caller, request)
        if self.reaches_files:
            await services.reconciler.pass_on_changes()
        return codec.encode(response)


OPERATIONS = (
    Operation(memories.add, reaches_files=True),
    Operation(memories.edit, reaches_files=True),
    Operation(memories.show),
    Operation(memories.why),
    Operation(memories.list_memories),
    Operation(write.write, reaches_files=True),
    Operation(write.write_many, reaches_files=True),
    Operation(write.links),
    Operation(forget.forget, reaches_files=True),
    Operation(forget.restore, reaches_files=True),
    Operation(redaction.redact, reaches_files=True),
    Operation(search.search),
    Operation(recall.recall),
    Operation(code_memories.concerning),
    Operation(lessons.list_lessons),
    Operation(curation.judge, reaches_files=True),
    Operation(curation.move, reaches_files=True),
    Operation(curation.list_conflicts),
    Operation(curation.resolve, reaches_files=True),
    Operation(curation.doubts),
    Operation(curation.stale),
    Operation(curation.tidy),
    Operation(scopes.scopes),
    Operation(sessions.sessions),
    Operation(sessions.session),
    Operation(sessions.activity),
    Operation(trace.trace),
    Operation(change_feed.list_changes),
    Operation(change_feed.receive),
    Operation(export.catalog),
    Operation(export.fetch),
    Operation(imports.import_records, reaches_files=True),
    Operation(imported_notes.import_notes),
    Operation(imports.import_turns),
    Operation(import_history.list_imports),
    Operation(import_history.undo_import, reaches_files=True),
    Operation(import_history.follow_commits),
    Operation(kept.all_of),
    Operation(kept.keep),
    Operation(kept.reconcile),
    Operation(host.of_kind),
    Operation(host.put),
    Operation(host.retire),
    Operation(host.similarity),
    Operation(host.folder),
    Operation(host.sign_in),
    Operation(host.wake),
    Operation(backups.backup),
    Operation(backend.counts),
    Operation(backend.progress),
    Operation(backend.shutdown),
)
