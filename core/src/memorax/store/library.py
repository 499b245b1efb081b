"""All memories: committed to LanceDB first, then served from this process, a scope at a time."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Self

import attrs
from lancedb import col

from memorax.api.records import Status
from memorax.settings.codec import derive_id
from memorax.store import rows
from memorax.store.concurrency import LoadedOnce
from memorax.store.memory import Memory
from memorax.store.table import Table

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
    def __init__(self, table: Table, active: Counter[str], last_change: int) -> None:
        self.table = table
        self.active = active
        """How many active memories each scope has. Every scope with any memory is a key."""
        self.last_change = last_change
        """Each write stamps its row with a later time than any before, in nanoseconds."""
        self.followers: list[Follower] = []
        self._shelves = LoadedOnce(self._load)
        self._changing = asyncio.Lock()
        self._unconfirmed: set[str] = set()
        """The ids of failed writes. Their rows may exist, so a retry must not append."""

    @classmethod
    async def open(cls, folder: str) -> Self:
        table = await Table.open(folder, rows.TABLE, rows.SCHEMA)
        columns = await table.columns("scope", "status", "changed")
        totals = columns.group_by(["scope", "status"]).aggregate(
            [([], "count_all"), ("changed", "max")]
        )
        active: Counter[str] = Counter()
        for group in totals.to_pylist():
            active[group["scope"]] += group["count_all"] * (group["status"] == Status.ACTIVE)
        return cls(table, active, max(totals["changed_max"].to_pylist(), default=0))

    async def shelf(self, scope: str) -> Mapping[str, Memory]:
        """Give a live view of one scope's memories by id."""
        return await self._shelves.get(scope)

    async def of_kind(self, kind: str) -> list[Memory]:
        """Read those of all scopes, without loading any shelf."""
        batches = self.table.scan(col("kind") == kind)
        return [rows.from_row(row) async for batch in batches for row in batch]

    async def changed_between(
        self, after: int, until: int, scopes: Sequence[str], limit: int
    ) -> list[tuple[int, str, str]]:
        """Give stamp, scope and id of the first memories that last changed in that span."""
        if after >= until:
            return []
        where = (col("changed") > after) & (col("changed") <= until)
        if scopes:
            where &= col("scope").isin(list(scopes))
        found = await self.table.columns("changed", "scope", "id", where=where)
        return [tuple(row.values()) for row in found.sort_by("changed")[:limit].to_pylist()]

    async def arrived_between(self, first: int, last: int) -> list[Arrival]:
        """Give the memories of all scopes that were first stored in that span, loading no shelf."""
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
        await self.shelf(scope)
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
            shelf = await self.shelf(scope)
            async with self.change(scope) as changed:
                ids = (m.id for m in memories if m.scope == scope and m.id in shelf)
                changed.update({memory_id: revision(shelf[memory_id]) for memory_id in ids})
            revised += changed.values()
        return revised

    async def move(self, source: str, target: str, *, checkout: str, heir: str) -> None:
        """Move what one checkout made. Copying comes first, so it is safe to repeat."""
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
            shelf[memory.id] = memory
        self.last_change = stamps[-1]

    async def _tell(self, scope: str, ids: list[str]) -> None:
        for follower in self.followers if ids else ():
            await follower(scope, ids)

    async def _load(self, scope: str) -> dict[str, Memory]:
        shelf: dict[str, Memory] = {}
        if scope in self.active:
            async for batch in self.table.scan(col("scope") == scope):
                shelf.update((row["id"], rows.from_row(row)) for row in batch)
        return shelf
