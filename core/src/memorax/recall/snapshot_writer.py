"""Keep the snapshots up to date, so that the next start need not wait for the tables."""

import asyncio
import logging
import time

import attrs

from memorax.recall.index import Index
from memorax.recall.index_snapshot import index_of, sections_of
from memorax.recall.indexes import Indexes
from memorax.scope.registry import USER_SCOPE
from memorax.store import rows
from memorax.store.library import Library
from memorax.store.shelf import Shelf
from memorax.store.snapshots import Snapshot, Summary, Tail
from memorax.store.vectors import VectorStore

# A start indexes the tail's memories one by one, and each change writes the tail again.
_LONGEST_TAIL = 200
# A try may fill what is left of the disk.
_SECONDS_AFTER_FAILURE = 600
logger = logging.getLogger(__name__)


@attrs.define
class SnapshotWriter:
    _library: Library
    _indexes: Indexes
    _vectors: VectorStore
    _next_try: float = attrs.field(default=0, init=False)
    _summarised: object = attrs.field(default=None, init=False)

    async def write(self) -> None:
        """Does nothing where nothing has changed. A failure costs only the next start's time."""
        library = self._library
        if time.monotonic() < self._next_try:
            return
        async with library.snapshots.lock:
            try:
                general = await library.lazy_shelf(USER_SCOPE)
                if general and not _snapshot_on_disk(general):
                    await self._indexes.of(USER_SCOPE)
                for scope in [each for each in self._indexes.open if each in library.stamps]:
                    await self._write_scope(scope)
                self._write_summary()
            except OSError as error:
                logger.warning("no snapshot was written: %s", error)
                self._next_try = time.monotonic() + _SECONDS_AFTER_FAILURE

    async def _write_scope(self, scope: str) -> None:
        shelf = await self._library.lazy_shelf(scope)
        index, snapshot = self._indexes.open[scope], _snapshot_on_disk(shelf)
        if not self._library.is_at_rest or self._indexes.missing_vectors(scope):
            return
        lacks_vectors = snapshot and self._indexes.encoder and snapshot.value("unembedded")
        if not snapshot or lacks_vectors or len(shelf.since_base) > _LONGEST_TAIL:
            await self._write_base(scope, shelf, index)
        else:
            self._write_tail(scope, shelf, index, snapshot)

    async def _write_base(self, scope: str, shelf: Shelf, index: Index) -> None:
        library, state = self._library, self._state(scope)
        if index.has_retired:
            index = await self._indexes.build(scope)
            if self._state(scope) != state:
                return
            self._indexes.replace(scope, index)
            if self._indexes.missing_vectors(scope):
                return

        def write() -> Tail:
            sections = sections_of(index, scope, shelf)
            return library.snapshots.write_base(scope, sections, library.stamps[scope])

        try:
            tail = await asyncio.to_thread(write)
        except (RuntimeError, LookupError, BufferError):
            if self._state(scope) == state:
                raise
            tail = None
        if shelf.snapshot:
            shelf.snapshot.is_on_disk = False
        if tail and self._state(scope) == state:
            library.snapshots.write_tail(scope, tail)
            if snapshot := library.snapshots.of(scope):  # which takes less memory
                shelf.rest_on(snapshot)
                self._indexes.replace(scope, index_of(snapshot))

    def _state(self, scope: str) -> object:
        """Differs once anything has changed that the scope's index holds."""
        library = self._library
        return library.is_at_rest, library.stamps.get(scope), library.stamps.get(USER_SCOPE)

    def _write_tail(self, scope: str, shelf: Shelf, index: Index, snapshot: Snapshot) -> None:
        stamp, general = self._library.stamps[scope], self._library.stamps.get(USER_SCOPE, 0)
        if (snapshot.tail.stamp, snapshot.tail.general_stamp) == (stamp, general):
            return
        added = range(len(snapshot["vector bounds"].cast("q")) - 1, len(index.memories))
        snapshot.tail = attrs.evolve(
            snapshot.tail,
            stamp=stamp,
            general_stamp=general,
            memories=[rows.packed(shelf[key]) for key in shelf.since_base],
            vectors={
                index.memories[r].digest(): index.vectors[r] for r in added if index.embedded[r]
            },
        )
        self._library.snapshots.write_tail(scope, snapshot.tail)

    def _write_summary(self) -> None:
        library, tables = self._library, (self._library.table, self._vectors.table)
        state = (
            [table.writes for table in tables],
            list(library.by_kind),
            library.snapshots.discards,
        )
        if library.is_at_rest and state != self._summarised:
            of_kind = {k: list(map(rows.packed, v.values())) for k, v in library.by_kind.items()}
            summary = Summary(
                fingerprints=[table.fingerprint() for table in tables],
                active=dict(library.active),
                stamps=library.stamps,
                missing_vectors=self._indexes.missing_by_scope(),
                of_kind=of_kind,
            )
            library.snapshots.write_summary(summary)
            self._summarised = state


def _snapshot_on_disk(shelf: Shelf) -> Snapshot | None:
    return shelf.snapshot if shelf.snapshot and shelf.snapshot.is_on_disk else None
