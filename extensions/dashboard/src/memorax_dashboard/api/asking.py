"""A page's request, and the way to the backend."""

from collections.abc import Mapping
from typing import TypeVar

import attrs

from memorax import sdk

PAGE_ROWS = 20
_T = TypeVar("_T")


@attrs.frozen
class Ask:
    host: sdk.HomeHost
    query: Mapping[str, str]

    def text(self, name: str) -> str:
        return self.query.get(name, "")

    def number(self, name: str, default: int = 0) -> int:
        given = self.text(name) or str(default)
        if not (given.isdecimal() and len(given) < 10):
            raise sdk.Refusal(f"the {name} {given[:20]!r} is not a number.", "give one.")
        return int(given)

    def call(self, operation: str, kind: type[_T], /, **request: object) -> _T:
        """Call an operation on the page's project."""
        return sdk.structure(self.host.call(operation, scope=self.text("scope"), **request), kind)


@attrs.frozen(kw_only=True)
class Paged:
    rows: list[object]
    total: int
    size: int = PAGE_ROWS
