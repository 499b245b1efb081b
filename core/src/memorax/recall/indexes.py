"""Keep each scope's index in step with the library. Text comes first; vectors follow."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Iterable, Sequence

from memorax.embedding.encoder import Encoder
from memorax.recall.index import Index
from memorax.recall.index_snapshot import index_of
from memorax.recall.memory_vectors import embed
from memorax.scope.registry import USER_SCOPE
from memorax.store.concurrency import LoadedOnce, paced
from memorax.store.library import Library
from memorax.store.memory import Memory
from memorax.store.shelf import Shelf
from memorax.store.table import Unwritable
from memorax.store.vectors import VectorStore

_BATCH_SECONDS = 1.0
_BATCH_SIZE = 512
_NOT_WORTH_OPENING = 20


class Indexes:
    def __init__(
        self,
        library: Library,
        vectors: VectorStore,
        encoder: Encoder | None,
        missing: dict[str, int],
    ) -> None:
        self.encoder = encoder
        self._library = library
        self._vectors = vectors
        self._missing_in_unopened = missing
        self.open: dict[str, Index] = {}
        self._indexes = LoadedOnce(self._load)
        self._work = asyncio.Event()
        library.followers.append(self._follow)

    async def of(self, scope: str) -> Index:
        return await self._indexes.get(scope)

    def warm(self, scope: str) -> None:
        self._indexes.begin(scope)

    def replace(self, scope: str, index: Index) -> None:
        self.open[scope] = index
        self._indexes.replace(scope, index)
        self._work.set()

    def unload(self, but_for: int) -> bool:
        """Drop all but those used last, and say whether there were any."""
        idle = [s for s in self._indexes.begun()[:-but_for] if s in self.open]
        idle = [scope for scope in idle if not self.missing_vectors(scope)]
        for scope in idle:
            self._missing_in_unopened[scope] = len(self.open.pop(scope).unembedded)
            self._indexes.drop(scope)
        return bool(idle)

    def missing_by_scope(self) -> dict[str, int]:
        opened = {name: len(index.unembedded) for name, index in self.open.items()}
        return {
            name: count for name, count in (self._missing_in_unopened | opened).items() if count
        }

    def missing_vectors(self, scope: str | None = None) -> int:
        counts = self.missing_by_scope() if self.encoder else {}
        return sum(counts.values()) if scope is None else counts.get(scope, 0)

    async def embed_forever(self) -> None:
        while self.encoder:
            self._work.clear()
            if not (waiting := list(self.missing_by_scope())):
                await self._work.wait()
            for scope in waiting:
                await self._embed_some(scope, self.encoder)

    async def _embed_some(self, scope: str, encoder: Encoder) -> None:
        index = await self.of(scope)
        # Newest first, so that the turn just finished does not wait behind an import.
        newest = itertools.islice(reversed(index.unembedded.items()), _BATCH_SIZE)
        wanted = {digest: index.memories[rows[0]] for digest, rows in newest}
        if made := await asyncio.to_thread(_embed_for_a_while, encoder, wanted):
            # A memory may have been erased meanwhile.
            made = {
                digest: vectors for digest, vectors in made.items() if digest in index.unembedded
            }
            if made:
                with contextlib.suppress(Unwritable):  # the next start makes them again
                    await self._vectors.write(scope, made)
            async for digest, vectors in paced(made.items()):
                index.attach(digest, vectors)

    async def _follow(self, scope: str, ids: Sequence[str]) -> None:
        shelf = await self._library.lazy_shelf(scope)
        for name in {scope, *self._indexes.begun()} if scope == USER_SCOPE else [scope]:
            index = await self.of(name)
            async for memory_id in paced(ids):
                index.put(scope, memory_id, shelf.get(memory_id))
        self._work.set()

    async def _load(self, scope: str) -> Index:
        shelf = await self._library.lazy_shelf(scope)
        if snapshot := shelf.snapshot:
            index = index_of(snapshot)
            await _put(index, scope, shelf, shelf.since_base)
            if scope != USER_SCOPE:
                general = await self._library.lazy_shelf(USER_SCOPE)
                await _put(index, USER_SCOPE, general, general)
            for digest, vectors in snapshot.tail.vectors.items():
                index.attach(digest, vectors)
            await self._attach_stored(scope, index)
        else:
            index = await self.build(scope)
        self.open[scope] = index
        self._work.set()
        return index

    async def build(self, scope: str) -> Index:
        """Make an index afresh, from the memories themselves."""
        index = Index()
        for name in dict.fromkeys((scope, USER_SCOPE)):
            shelf = await self._library.lazy_shelf(name)
            await _put(index, name, shelf, shelf)
        used = set(index.unembedded)
        if unused := await self._attach_stored(scope, index) - used:
            with contextlib.suppress(Unwritable):
                await self._vectors.discard(scope, unused)
        return index

    async def _attach_stored(self, scope: str, index: Index) -> set[str]:
        """Give the digests that found no memory waiting."""
        # A few are made again sooner than a first prompt could wait for the table.
        least = 0 if self._vectors.table.is_open else _NOT_WORTH_OPENING
        spare: set[str] = set()
        if self.encoder and len(index.unembedded) > least:
            async for batch in self._vectors.read(scope):
                spare |= {d for d, vectors in batch.items() if not index.attach(d, vectors)}
        return spare


async def _put(index: Index, scope: str, shelf: Shelf, ids: Iterable[str]) -> None:
    async for memory_id in paced(list(ids)):
        index.put(scope, memory_id, shelf[memory_id])


def _embed_for_a_while(encoder: Encoder, memories: dict[str, Memory]) -> dict[str, bytes]:
    made = {}
    until = time.monotonic() + _BATCH_SECONDS
    for digest, memory in memories.items():
        made[digest] = embed(encoder, memory)
        if time.monotonic() > until:
            break
    return made
