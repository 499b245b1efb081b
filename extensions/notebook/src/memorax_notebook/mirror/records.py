"""One project's memories, as the mirror reads and changes them."""

from collections.abc import Iterable
from datetime import datetime

import attrs

from memorax import sdk
from memorax_notebook import entries

FACT = "fact"
KINDS = (entries.NOTE, entries.TASK, FACT)
_BATCH = 500


@attrs.frozen(kw_only=True)
class Link:
    relation: str
    kind: str
    target: str


@attrs.frozen(kw_only=True)
class _Notes:
    links: tuple[Link, ...] = ()
    pinned: bool = False
    useful: int = 0
    wrong: bool = False
    saved: bool = False


@attrs.frozen(kw_only=True)
class _Source:
    client: str
    branch: str
    commit: str


@attrs.frozen(kw_only=True)
class _Wording:
    text: str


@attrs.frozen(kw_only=True)
class Record:
    id: str
    kind: str
    text: str
    created_at: datetime
    status: str
    revision: int
    source: _Source
    history: tuple[_Wording, ...]
    notes: _Notes
    data: dict[str, object]

    @property
    def is_active(self) -> bool:
        return self.status == "active"

    @property
    def is_forgotten(self) -> bool:
        return self.status == "forgotten"

    @property
    def deserves_a_file(self) -> bool:
        return self.is_active and self.kind in KINDS and (self.kind != FACT or self._was_saved())

    def _was_saved(self) -> bool:
        return self.notes.saved or self.notes.pinned or any(attrs.astuple(self.source))


@attrs.frozen(kw_only=True)
class Change:
    id: str
    record: Record | None
    withdrawn: bool


@attrs.frozen(kw_only=True)
class _Feed:
    changes: list[Change]
    cursor: int
    more: bool


@attrs.frozen(kw_only=True)
class _Written:
    written: bool
    record: Record | None


@attrs.frozen(kw_only=True)
class _Scope:
    id: str
    is_confined: bool


@attrs.define
class Store:
    host: sdk.HomeHost
    scope: str
    known: dict[str, Record | None] = attrs.field(factory=dict)
    """What has been loaded, forgotten memories too. None is an erased one."""
    withdrawn: set[str] = attrs.field(factory=set)
    """Those that left the project without the user erasing them. They are None too."""
    _confined: set[str] | None = None

    def news(self, cursor: int | None) -> tuple[list[Change], int]:
        """Give the changes that may concern a mirror, and the new cursor."""
        found: list[Change] = []
        while True:
            request = {"after": cursor, "scopes": [self.scope], "limit": _BATCH}
            feed = sdk.structure(self.host.call("changes", **request), _Feed)
            found += [c for c in feed.changes if not c.record or c.record.kind in KINDS]
            cursor = feed.cursor
            if not feed.more:
                return found, cursor

    def active_ids(self) -> list[str]:
        listed = self.host.call("list", scope=self.scope, kinds=KINDS, limit=2**31)
        return [result["id"] for result in listed["results"]]

    def load(self, ids: Iterable[str]) -> None:
        wanted = [(self.scope, each) for each in dict.fromkeys(ids) if each not in self.known]
        for start in range(0, len(wanted), _BATCH):
            keys = wanted[start : start + _BATCH]
            changes = sdk.structure(self.host.call("changes", keys=keys), _Feed).changes
            self.known |= {change.id: change.record for change in changes}
            self.withdrawn |= {change.id for change in changes if change.withdrawn}
            if hidden := [(self.scope, change.id) for change in changes if not change.record]:
                fetched = self.host.call("fetch", keys=hidden)["records"]
                self.known |= {each.id: each for each in sdk.structure(fetched, list[Record])}

    def has_left(self, memory_id: str) -> bool:
        return memory_id in self.known and self.known[memory_id] is None

    def is_erased(self, memory_id: str) -> bool:
        return self.has_left(memory_id) and memory_id not in self.withdrawn

    def is_confined(self, scope: str) -> bool:
        if self._confined is None:
            scopes = sdk.structure(self.host.call("scopes")["scopes"], list[_Scope])
            self._confined = {each.id for each in scopes if each.is_confined}
        return scope in self._confined

    def write(self, memory_id: str, **request: object) -> Record | None:
        """Give None if another got there first."""
        response = self.host.call("write", scope=self.scope, id=memory_id, **request)
        outcome = sdk.structure(response, _Written)
        if outcome.written:
            self.known[memory_id] = outcome.record
        return outcome.record if outcome.written else None

    def forget(self, ids: list[str]) -> None:
        self.host.call("forget", scope=self.scope, ids=ids)

    def restore(self, memory_id: str) -> Record | None:
        self.host.call("restore", scope=self.scope, ids=[memory_id])
        return self._reloaded(memory_id)

    def archive(self, memory_id: str) -> Record | None:
        records = self.host.call("fetch", keys=[(self.scope, memory_id)])["records"]
        archived = [record | {"status": "archived"} for record in records]
        self.host.call("receive", scope=self.scope, records=archived)
        return self._reloaded(memory_id)

    def _reloaded(self, memory_id: str) -> Record | None:
        del self.known[memory_id]
        self.load([memory_id])
        return self.known[memory_id]
