"""One project's memories, as the mirror reads and changes them."""

from collections.abc import Iterable, Iterator

import attrs

from memorax import sdk
from memorax_notebook import entries

FACT = "fact"
KINDS = (entries.NOTE, entries.TASK, FACT)
_BATCH = 500
# With one more text of the greatest length, and all of it escaped, a request is still taken.
_BATCH_CHARACTERS = 1_000_000


def is_active(record: sdk.Record) -> bool:
    return record.status is sdk.Status.ACTIVE


def is_forgotten(record: sdk.Record) -> bool:
    return record.status is sdk.Status.FORGOTTEN


def deserves_a_file(record: sdk.Record) -> bool:
    """An imported fact gets one only if it names its source, or once it is pinned."""
    notes, source = record.notes, record.source
    was_saved = any((notes.saved, notes.pinned, source.client, source.branch, source.commit))
    return is_active(record) and record.kind in KINDS and (record.kind != FACT or was_saved)


@attrs.define
class Store:
    host: sdk.HomeHost
    scope: str
    known: dict[str, sdk.Record | None] = attrs.field(factory=dict)
    """What has been loaded, forgotten memories too. None is an erased one."""
    withdrawn: set[str] = attrs.field(factory=set)
    """Those that left the project without the user erasing them. They are None too."""
    _confined: set[str] | None = None

    @property
    def _project(self) -> sdk.Connection:
        return self.host.in_scope(self.scope)

    def news(self, cursor: int | None) -> tuple[list[sdk.Change], int]:
        """Give the changes that may concern a mirror, and the new cursor."""
        if cursor is None:
            return [], self.host.changes().cursor
        found: list[sdk.Change] = []
        for page in self.host.follow(cursor, [self.scope]):
            found += [c for c in page.changes if not c.record or c.record.kind in KINDS]
            cursor = page.cursor
        return found, cursor

    def active_ids(self) -> list[str]:
        return [each.id for each in self._project.list(kinds=KINDS, limit=2**31).results]

    def load(self, ids: Iterable[str]) -> None:
        wanted = [(self.scope, each) for each in dict.fromkeys(ids) if each not in self.known]
        for start in range(0, len(wanted), _BATCH):
            changes = self.host.changes(keys=wanted[start : start + _BATCH]).changes
            self.known |= {change.id: change.record for change in changes}
            self.withdrawn |= {change.id for change in changes if change.withdrawn}
            if hidden := [(self.scope, change.id) for change in changes if not change.record]:
                self.known |= {record.id: record for record in self.host.fetch(hidden)}

    def has_left(self, memory_id: str) -> bool:
        return memory_id in self.known and self.known[memory_id] is None

    def is_erased(self, memory_id: str) -> bool:
        return self.has_left(memory_id) and memory_id not in self.withdrawn

    def is_confined(self, scope: str) -> bool:
        if self._confined is None:
            self._confined = {each.id for each in self.host.scopes() if each.is_confined}
        return scope in self._confined

    def write(self, requests: Iterable[sdk.WriteRequest]) -> dict[str, sdk.Record | None]:
        """Give each memory by its id, or None if another got there first."""
        records: dict[str, sdk.Record | None] = {}
        for batch in _batches(requests):
            for request, outcome in zip(batch, self._project.write_many(batch), strict=True):
                records[request.id] = outcome.record if outcome.written else None
                if outcome.written:
                    self.known[request.id] = outcome.record
        return records

    def forget(self, ids: list[str]) -> None:
        self._project.forget(ids)

    def restore(self, memory_id: str) -> sdk.Record | None:
        self._project.restore([memory_id])
        return self._reloaded(memory_id)

    def archive(self, memory_id: str) -> sdk.Record | None:
        records = self.host.fetch([(self.scope, memory_id)])
        archived = [attrs.evolve(record, status=sdk.Status.ARCHIVED) for record in records]
        self._project.receive(records=archived)
        return self._reloaded(memory_id)

    def _reloaded(self, memory_id: str) -> sdk.Record | None:
        del self.known[memory_id]
        self.load([memory_id])
        return self.known[memory_id]


def _batches(requests: Iterable[sdk.WriteRequest]) -> Iterator[list[sdk.WriteRequest]]:
    batch: list[sdk.WriteRequest] = []
    size = 0
    for request in requests:
        batch.append(request)
        size += len(repr(request))
        if len(batch) == _BATCH or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def memory_links(pairs: Iterable[tuple[str, str]]) -> tuple[sdk.Link, ...]:
    """Take each link as a relation and an id."""
    return tuple(
        sdk.Link(relation=relation, kind=sdk.LinkKind.MEMORY, target=target)
        for relation, target in pairs
    )
