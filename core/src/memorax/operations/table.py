"""Every operation, declared once. A handler's annotations give its request and response."""

import functools
from collections.abc import Awaitable, Callable
from typing import Any, get_type_hints

import attrs

from memorax.operations import (
    authoring,
    browsing,
    concerning,
    curating,
    following,
    forgetting,
    health,
    hosting,
    import_history,
    importing,
    lessons,
    recalling,
    receiving,
    safekeeping,
    searching,
    signing_in,
    surveying,
    writing,
)
from memorax.operations.services import Services
from memorax.settings import codec


@attrs.frozen
class Operation:
    name: str
    handler: Callable[[Services, Any], Awaitable[object]]

    @functools.cached_property
    def request_type(self) -> type:
        kind: type = get_type_hints(self.handler)["request"]
        return kind

    async def answer(self, services: Services, request: bytes) -> bytes:
        asked: object = codec.decode(request, self.request_type, "the request")
        return codec.encode(await self.handler(services, asked))


OPERATIONS = (
    Operation("search", searching.search),
    Operation("recall", recalling.recall),
    Operation("lessons", lessons.list_lessons),
    Operation("add", writing.add),
    Operation("edit", writing.edit),
    Operation("write", authoring.write),
    Operation("links", authoring.links),
    Operation("judge", curating.judge),
    Operation("move", curating.move),
    Operation("conflicts", curating.list_conflicts),
    Operation("resolve", curating.resolve),
    Operation("tidy", curating.tidy),
    Operation("forget", forgetting.forget),
    Operation("restore", forgetting.restore),
    Operation("of-kind", hosting.of_kind),
    Operation("put", hosting.put),
    Operation("retire", hosting.retire),
    Operation("similarity", hosting.similarity),
    Operation("folder", hosting.folder),
    Operation("changes", following.changes),
    Operation("concerning", concerning.concerning),
    Operation("receive", receiving.receive),
    Operation("scopes", following.scopes),
    Operation("sign-in", signing_in.sign_in),
    Operation("wake", following.wake),
    Operation("why", browsing.why),
    Operation("import-records", importing.import_records),
    Operation("import-turns", importing.import_turns),
    Operation("imports", import_history.list_imports),
    Operation("undo-import", import_history.undo_import),
    Operation("follow-commits", import_history.follow_commits),
    Operation("list", browsing.list_memories),
    Operation("show", browsing.show),
    Operation("catalog", browsing.catalog),
    Operation("fetch", browsing.fetch),
    Operation("trace", browsing.trace),
    Operation("sessions", surveying.sessions),
    Operation("activity", surveying.activity),
    Operation("stale", surveying.stale),
    Operation("backup", safekeeping.backup),
    Operation("counts", health.counts),
    Operation("progress", health.progress),
    Operation("shutdown", health.shutdown),
)
