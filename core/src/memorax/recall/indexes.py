"""Keep each scope's index in step with the library. Text comes first; vectors follow."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Sequence

from memorax.embedding.encoder import Encoder
from memorax.recall.index import Index
from memorax.recall.memory_vectors import embed
from memorax.scope.registry import USER_SCOPE
from memorax.store.concurrency import LoadedOnce, paced
from memorax.store.library import Library
from memorax.store.memory import Memory
from memorax.store.table import Unwritable
from memorax.store.vectors import VectorStore

_BATCH_SECONDS = 1.0
_BATCH_SIZE = 512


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
        self._open: dict[str, Index] = {}
        self._indexes = LoadedOnce(self._build)
        self._work = asyncio.Event()
        library.followers.append(self._follow)

    async def of(self, scope: str) -> Index:
        return await self._indexes.get(scope)

    def is_open(self, scope: str) -> bool:
        return scope in self._open or (scope == USER_SCOPE and bool(self._open))

    def warm(self, scope: str) -> None:
        self._indexes.begin(scope)

    def missing_vectors(self, scope: str | None = None) -> int:
        if self.encoder is None:
            return 0
        opened = {name: len(index.unembedded) for name, index in self._open.items()}
        counts = self._missing_in_unopened | opened
        return sum(counts.values()) if scope is None else counts.get(scope, 0)

    async def embed_forever(self) -> None:
        while self.encoder:
            self._work.clear()
            scopes = {*self._missing_in_unopened, *self._open}
            if not (waiting := [scope for scope in scopes if self.missing_vectors(scope)]):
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
        shelf = await self._library.shelf(scope)
        for name in {scope, *self._indexes.begun()} if scope == USER_SCOPE else [scope]:
            index = await self.of(name)
            async for memory_id in paced(ids):
                index.put(scope, memory_id, shelf.get(memory_id))
        self._work.set()

    async def _build(self, scope: str) -> Index:
        index = Index()
        for name in dict.fromkeys((scope, USER_SCOPE)):
            async for memory in paced(list((await self._library.shelf(name)).values())):
                index.put(name, memory.id, memory)
        unused = set()
        used = set(index.unembedded)
        async for batch in self._vectors.read(scope):
            unused |= {d for d, vectors in batch.items() if not index.attach(d, vectors)} - used
        if unused:
            with contextlib.suppress(Unwritable):
                await self._vectors.discard(scope, unused)
        self._open[scope] = index
        self._work.set()
        return index


def _embed_for_a_while(encoder: Encoder, memories: dict[str, Memory]) -> dict[str, bytes]:
    made = {}
    until = time.monotonic() + _BATCH_SECONDS
    for digest, memory in memories.items():
        made[digest] = embed(encoder, memory)
        if time.monotonic() > until:
            break
    return made
