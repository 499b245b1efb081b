"""Requests that keep a copy of the memories in step: an export, a mirror, a team's store."""

import attrs

from memorax.api.records import Record
from memorax.api.request import UP_TO_1000, Request, names


@attrs.frozen
class Change:
    scope: str
    id: str
    record: Record | None
    """None for a memory that is forgotten or erased."""
    withdrawn: bool
    """It moved to another scope, or was a copy whose original was taken back."""


@attrs.frozen
class Changes:
    changes: list[Change]
    cursor: int
    more: bool


@attrs.frozen(kw_only=True)
class ChangesRequest(Request[Changes]):
    """Give a page of the memories that changed `after` a cursor, each once and as it is now.
    0 is before everything. Without a cursor, give the present one, and the last change of `keys`.
    """

    after: int | None = None
    scopes: tuple[str, ...] = attrs.field(default=(), converter=names)
    limit: int = attrs.field(default=200, validator=UP_TO_1000)
    keys: list[tuple[str, str]] = attrs.field(factory=list)


@attrs.frozen
class Catalog:
    keys: list[tuple[str, str]]


@attrs.frozen(kw_only=True)
class CatalogRequest(Request[Catalog]):
    """Name what an export holds, oldest first, so that it can be fetched in parts."""

    all_scopes: bool = False


@attrs.frozen
class Records:
    records: list[Record]


@attrs.frozen
class FetchRequest(Request[Records]):
    """Give memories by pairs of scope and id, the forgotten ones too."""

    keys: list[tuple[str, str]]


@attrs.frozen
class Received:
    changed: list[str]


@attrs.frozen(kw_only=True)
class ReceiveRequest(Request[Received]):
    """Store `records` as copies of memories whose original is kept elsewhere.

    By id, `withdrawn` copies are erased but may come again, `hidden` ones are forgotten, and
    `restored` records come back though they are forgotten here.
    """

    records: list[Record] = attrs.field(factory=list)
    withdrawn: tuple[str, ...] = attrs.field(default=(), converter=names)
    hidden: tuple[str, ...] = attrs.field(default=(), converter=names)
    restored: tuple[str, ...] = attrs.field(default=(), converter=names)
