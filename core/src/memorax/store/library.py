"""All memories: committed to LanceDB first, then served from this process, a scope at a time."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Self
from weakref import WeakValueDictionary

import attrs

from memorax.api.records import Status
from memorax.settings.codec import derive_id
from memorax.store import rows
from memorax.store.concurrency import LoadedOnce
from memorax.store.memory import Memory
from memorax.store.shelf import Shelf
from memorax.store.snapshots import Snapshots, Summary
from memorax.store.table import Table, col

Follower = Callable[[str, Sequence[str]], Awaitable[None]]
"""Told the scope and the ids of memories that were added, changed or removed."""
Witness = Callable[[range, bool], Awaitable[None]]
"""Told before a write the stamps that it will use, and whether it brings a new memory."""


@attrs.frozen
class Arrival:
    scope: str
    id: str
    stamp: int
    changed: int
    is_forgotten: bool


class Library:
    def __init__(self, table: Table, snapshots: Snapshots, summary: Summary) -> None:
        self.table, self.snapshots = table, snapshots
        self.active = Counter(summary.active)
        """How many active memories each scope has. Every scope with any memory is a key."""
        self.stamps = dict(summary.stamps)
        """Of each scope's last change."""
        self.last_change = max(self.stamps.values(), default=0)
        """Each write stamps its row with a later time than any before, in nanoseconds."""
        self.by_kind = {
            kind: {(m.scope, m.id): m for m in map(rows.unpacked, packed)}
            for kind, packed in summary.of_kind.items()
        }
        """All scopes' memories of the few kinds that `of_kind` was asked for."""
        self._changes = 0
        # Whoever still holds a shelf that was unloaded must see what is written later.
        self._held: WeakValueDictionary[str, Shelf] = WeakValueDictionary()
        self.followers: list[Follower] = []
        self._shelves = LoadedOnce(self._load)
        self._changing = asyncio.Lock()
        self._unconfirmed: set[str] = set()
        """The ids of failed writes. Their rows may exist, so a retry must not append."""

    @classmethod
    async def open(cls, folder: str, snapshots: Snapshots) -> Self:
        table = rows.table_in(folder)
        columns = await table.columns("scope", "status", "changed")
        totals = columns.group_by(["scope", "status"], use_threads=False).aggregate(
            [([], "count_all"), ("changed", "max")]
        )
        summary = Summary(fingerprints=[], active={}, stamps={}, missing_vectors={}, of_kind={})
        for group in totals.to_pylist():
            scope, count = group["scope"], group["count_all"] * (group["status"] == Status.ACTIVE)
            summary.active[scope] = summary.active.get(scope, 0) + count
            summary.stamps[scope] = max(summary.stamps.get(scope, 0), group["changed_max"])
        return cls(table, snapshots, summary)

    @property
    def is_at_rest(self) -> bool:
        """Whether the table, the shelves and all followers agree."""
        return not (self._changes or self._unconfirmed)

    async def shelf(self, scope: str) -> Mapping[str, Memory]:
        """Give a live view of one scope's memories by id."""
        await (shelf := await self._shelves.get(scope)).read_all()
        return shelf

    async def lazy_shelf(self, scope: str) -> Shelf:
        """For looking up a few. A loop over all of it could hold up a prompt."""
        return await self._shelves.get(scope)

    def unload(self, but_for: int) -> None:
        for scope in self._shelves.begun()[:-but_for]:
            self._shelves.drop(scope)

    async def of_kind(self, kind: str) -> list[Memory]:
        """Give those of all scopes, without loading any shelf. They are kept at hand."""
        if kind not in self.by_kind:
            await self.table.ready()
            async with self._changing:
                batches = self.table.scan(col("kind") == kind)
                found = [rows.from_row(row) async for batch in batches for row in batch]
                self.by_kind[kind] = {(memory.scope, memory.id): memory for memory in found}
        return list(self.by_kind[kind].values())

    async def purge(self) -> None:
        """Take what was erased or replaced off the disk."""
        await self.table.purge()
        async with self.snapshots.lock:
            for shelf in self._held.values():
                if shelf.snapshot:
                    shelf.snapshot.is_on_disk = False
            self.snapshots.discard()

    async def changed_between(
        self, after: int, until: int, scopes: Sequence[str], limit: int
    ) -> list[tuple[int, str, str]]:
        """Give stamp, scope and id of the first memories that last changed in that span."""
        if after >= until:
            return []
        await self.table.ready()
        where = (col("changed") > after) & (col("changed") <= until)
        if scopes:
            where &= col("scope").isin(list(scopes))
        found = await self.table.columns("changed", "scope", "id", where=where)
        return [tuple(row.values()) for row in found.sort_by("changed")[:limit].to_pylist()]

    async def arrived_between(self, first: int, last: int) -> list[Arrival]:
        """Give the memories of all scopes that were first stored in that span, loading no shelf."""
        await self.table.ready()
        where = (col("arrival") >= first) & (col("arrival") <= last)
        found = await self.table.columns("scope", "id", "arrival", "changed", "status", where=where)
        return [
            Arrival(
                r["scope"], r["id"], r["arrival"], r["changed"], r["status"] == Status.FORGOTTEN
            )
            for r in await asyncio.to_thread(found.to_pylist)
        ]

    @asynccontextmanager
    async def change(
        self, scope: str, witness: Witness | None = None
    ) -> AsyncIterator[dict[str, Memory]]:
        """Commit, all or none, the memories put into the yielded dict.

        Nothing else changes meanwhile, so the block may decide by what `shelf` holds.
        """
        await self.lazy_shelf(scope)
        with self._under_way():
            async with self._changing:
                changed: dict[str, Memory] = {}
                yield changed
                await self._write(scope, list(changed.values()), witness)
            await self._tell(scope, list(changed))

    async def revise(
        self, memories: Sequence[Memory], revision: Callable[[Memory], Memory]
    ) -> list[Memory]:
        """Apply `revision` to each memory as it is by now, in one commit per scope."""
        revised: list[Memory] = []
        for scope in dict.fromkeys(memory.scope for memory in memories):
            shelf = await self.lazy_shelf(scope)
            async with self.change(scope) as changed:
                ids = (m.id for m in memories if m.scope == scope and m.id in shelf)
                changed.update({memory_id: revision(shelf[memory_id]) for memory_id in ids})
            revised += changed.values()
        return revised

    async def move(self, source: str, target: str, *, checkout: str, heir: str) -> None:
        """Move what one checkout made. Copying comes first, so it is safe to repeat."""
        with self._under_way():
            await self._move(source, target, checkout, heir)

    @contextmanager
    def _under_way(self) -> Iterator[None]:
        self._changes += 1
        try:
            yield
        finally:
            self._changes -= 1

    async def _move(self, source: str, target: str, checkout: str, heir: str) -> None:
        shelf, there = await self.shelf(source), await self.shelf(target)
        async with self._changing:
            present = {key: memory for key, memory in there.items() if not memory.notes.withdrawn}
            made_here = (memory for memory in shelf.values() if memory.source.checkout == checkout)
            leaving, arriving = [memory for memory in made_here if not memory.notes.withdrawn], []
            for memory in leaving:
                memory_id = memory.id
                if (rival := present.get(memory_id)) and rival.digest() != memory.digest():
                    memory_id = derive_id(memory_id, checkout)
                if memory_id not in present:
                    origin = attrs.evolve(memory.source, checkout=heir)
                    arriving.append(attrs.evolve(memory, scope=target, id=memory_id, source=origin))
            await self._write(target, arriving)
            # Tombstones, so that those who follow the changes learn that these have left.
            await self._write(source, [memory.tombstone(withdrawn=True) for memory in leaving])
        await self._tell(source, [memory.id for memory in leaving])
        await self._tell(target, [memory.id for memory in arriving])

    async def _write(
        self, scope: str, memories: list[Memory], witness: Witness | None = None
    ) -> None:
        if not memories:
            return
        shelf = await self._shelves.get(scope)
        first = max(time.time_ns(), self.last_change + 1)
        stamps = range(first, first + len(memories))
        if witness:
            await witness(stamps, any(not memory.arrival for memory in memories))
        memories = [attrs.evolve(m, arrival=m.arrival or first + n) for n, m in enumerate(memories)]
        batch = await asyncio.to_thread(list, map(rows.to_row, memories, stamps))
        ids = {memory.id for memory in memories}
        may_exist = any(key in shelf or key in self._unconfirmed for key in ids)
        self._unconfirmed |= ids
        if may_exist:
            await self.table.upsert(batch, key=["scope", "id"])
        else:
            await self.table.append(batch)
        self._unconfirmed -= ids
        for memory in memories:
            was_active = memory.id in shelf and shelf[memory.id].status is Status.ACTIVE
            self.active[scope] += (memory.status is Status.ACTIVE) - was_active
            if memory.id in shelf:
                self.by_kind.get(shelf[memory.id].kind, {}).pop((scope, memory.id), None)
            self.by_kind.get(memory.kind, {})[scope, memory.id] = memory
            shelf.put(memory)
        self.last_change = self.stamps[scope] = stamps[-1]

    async def _tell(self, scope: str, ids: list[str]) -> None:
        self._changes += 1  # which stays so if a follower is cut off, and left behind
        for follower in self.followers if ids else ():
            await follower(scope, ids)
        self._changes -= 1

    async def _load(self, scope: str) -> Shelf:
        if (shelf := self._held.get(scope)) is not None:
            return shelf
        stamp, snapshot = self.stamps.get(scope, 0), self.snapshots.of(scope)
        snapshot = snapshot if snapshot and snapshot.tail.stamp <= stamp else None
        shelf = self._held[scope] = Shelf(snapshot)
        if (known := snapshot.tail.stamp if snapshot else 0) < stamp or not snapshot:
            try:
                await self._catch_up(scope, shelf, known)
            except BaseException:
                del self._held[scope]
                raise
        return shelf

    async def _catch_up(self, scope: str, shelf: Shelf, known: int) -> None:
        if scope in self.active:
            await self.table.ready()
            where = col("scope") == scope
            async for batch in self.table.scan(
                where & (col("changed") > known) if known else where
            ):
                for row in batch:
                    shelf.put(rows.from_row(row))
