"""All memories: committed to LanceDB first, then served from this process, a scope at a time."""

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Self

import attrs
from lancedb import col

from memorax.settings.codec import derive_id
from memorax.store import rows
from memorax.store.memory import Memory, Status
from memorax.store.once import LoadedOnce
from memorax.store.table import Table

Follower = Callable[[str, Sequence[str]], Awaitable[None]]
"""Told the scope and the ids of memories that were added, changed or removed."""


class Library:
    def __init__(self, table: Table, active: Counter[str]) -> None:
        self.table = table
        self.active = active
        """How many active memories each scope has. Every scope with any memory is a key."""
        self.followers: list[Follower] = []
        self._shelves = LoadedOnce(self._load)
        self._changing = asyncio.Lock()

    @classmethod
    async def open(cls, folder: str) -> Self:
        table = await Table.open(folder, "memories", rows.SCHEMA)
        groups = (await table.columns("scope", "status")).group_by(["scope", "status"])
        active: Counter[str] = Counter()
        for group in groups.aggregate([([], "count_all")]).to_pylist():
            active[group["scope"]] += group["count_all"] * (group["status"] == Status.ACTIVE)
        return cls(table, active)

    async def shelf(self, scope: str) -> Mapping[str, Memory]:
        """Give a live view of one scope's memories by id."""
        return await self._shelves.get(scope)

    @asynccontextmanager
    async def change(self, scope: str) -> AsyncIterator[dict[str, Memory]]:
        """Commit, all or none, the memories put into the yielded dict.

        Nothing else changes meanwhile, so the block may decide by what `shelf` holds.
        """
        await self.shelf(scope)
        async with self._changing:
            changed: dict[str, Memory] = {}
            yield changed
            await self._write(scope, list(changed.values()))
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
        shelf, present = await self._shelves.get(source), await self.shelf(target)
        async with self._changing:
            leaving = [memory for memory in shelf.values() if memory.source.checkout == checkout]
            arriving = []
            for memory in leaving:
                memory_id = memory.id
                if (rival := present.get(memory_id)) and rival.digest() != memory.digest():
                    memory_id = derive_id(memory_id, checkout)
                if memory_id not in present:
                    origin = attrs.evolve(memory.source, checkout=heir)
                    arriving.append(attrs.evolve(memory, scope=target, id=memory_id, source=origin))
            await self._write(target, arriving)
            if leaving:
                await self.table.delete((col("scope") == source) & (col("checkout") == checkout))
            for memory in leaving:
                self.active[source] -= shelf.pop(memory.id).status is Status.ACTIVE
        await self._tell(source, [memory.id for memory in leaving])
        await self._tell(target, [memory.id for memory in arriving])

    async def _write(self, scope: str, memories: list[Memory]) -> None:
        if not memories:
            return
        shelf = await self._shelves.get(scope)
        arrivals = itertools.count(time.time_ns())
        memories = [attrs.evolve(m, arrival=m.arrival or next(arrivals)) for m in memories]
        batch = await asyncio.to_thread(list, map(rows.to_row, memories))
        if any(memory.id in shelf for memory in memories):
            await self.table.upsert(batch, key=["scope", "id"])
        else:
            await self.table.append(batch)
        for memory in memories:
            was_active = memory.id in shelf and shelf[memory.id].status is Status.ACTIVE
            self.active[scope] += (memory.status is Status.ACTIVE) - was_active
            shelf[memory.id] = memory

    async def _tell(self, scope: str, ids: list[str]) -> None:
        for follower in self.followers if ids else ():
            await follower(scope, ids)

    async def _load(self, scope: str) -> dict[str, Memory]:
        shelf: dict[str, Memory] = {}
        if scope in self.active:
            async for batch in self.table.scan(col("scope") == scope):
                shelf.update((row["id"], rows.from_row(row)) for row in batch)
        return shelf
