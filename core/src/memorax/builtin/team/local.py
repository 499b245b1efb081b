"""This machine's memories and projects, as the backend's operations give them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

import attrs

from memorax import sdk


@attrs.frozen(kw_only=True)
class Source:
    client: str
    checkout: str
    branch: str
    commit: str
    author: str


@attrs.frozen(kw_only=True)
class Link:
    relation: str
    kind: Literal["memory", "file", "symbol"]
    target: str


@attrs.frozen(kw_only=True)
class Notes:
    links: tuple[Link, ...] = ()
    successor: str = ""
    managed: bool = False


@attrs.frozen(kw_only=True)
class Record:
    id: str
    scope: str
    kind: str
    created_at: datetime
    text: str
    user: str
    assistant: str
    files: tuple[str, ...]
    source: Source
    status: str
    history: list[object]
    notes: Notes
    data: dict[str, object]

    @property
    def is_copy(self) -> bool:
        return bool(self.source.author) or not self.source.checkout


@attrs.frozen
class Change:
    scope: str
    id: str
    record: Record | None
    withdrawn: bool


@attrs.frozen
class Page:
    changes: list[Change]
    cursor: int
    more: bool


@attrs.frozen(kw_only=True)
class Scope:
    id: str
    name: str
    remote: str
    is_confined: bool
    mode: str

    @property
    def is_closed(self) -> bool:
        return self.is_confined or self.mode == "off"

    @property
    def may_be_shared(self) -> bool:
        return bool(self.remote) and not self.is_closed


def scopes(host: sdk.HomeHost) -> dict[str, Scope]:
    return {scope.id: scope for scope in sdk.structure(host.call("scopes")["scopes"], list[Scope])}


def present_cursor(host: sdk.HomeHost) -> int:
    return sdk.structure(host.call("changes"), Page).cursor


def pages(host: sdk.HomeHost, cursor: int, scope_ids: Sequence[str]) -> Iterator[Page]:
    while True:
        yield (page := sdk.structure(host.call("changes", after=cursor, scopes=scope_ids), Page))
        if not page.more:
            return
        cursor = page.cursor


def look_up(host: sdk.HomeHost, scope: str, ids: Sequence[str]) -> dict[str, Record | None]:
    """None stands for a memory that the user forgot or erased. Absent ones are left out."""
    page = sdk.structure(host.call("changes", keys=[[scope, each] for each in ids]), Page)
    return {change.id: change.record for change in page.changes if not change.withdrawn}
