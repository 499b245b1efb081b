"""Every operation, declared once. A handler's annotations give its request and response."""

from collections.abc import Awaitable, Callable
from typing import Any, get_type_hints

import attrs

from memorax.operations import browsing, finding, health, storing
from memorax.operations.services import Services


@attrs.frozen
class Operation:
    name: str
    handler: Callable[[Services, Any], Awaitable[object]]

    @property
    def request_type(self) -> type:
        kind: type = get_type_hints(self.handler)["request"]
        return kind


OPERATIONS = (
    Operation("search", finding.search),
    Operation("recall", finding.recall),
    Operation("add", storing.add),
    Operation("import-records", storing.import_records),
    Operation("import-turns", storing.import_turns),
    Operation("list", browsing.list_memories),
    Operation("show", browsing.show),
    Operation("catalog", browsing.catalog),
    Operation("fetch", browsing.fetch),
    Operation("trace", browsing.trace),
    Operation("counts", health.counts),
    Operation("progress", health.progress),
    Operation("shutdown", health.shutdown),
)
