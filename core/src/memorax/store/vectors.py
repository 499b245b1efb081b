"""The table `vectors`. It is derived from the memories' text and can always be made again."""

from collections.abc import AsyncIterator, Collection, Mapping
from typing import Any

from memorax.api.records import Status
from memorax.store.table import Table, col


def _schema() -> Any:
    import pyarrow as pa

    names = (pa.field(name, pa.string(), nullable=False) for name in ("scope", "digest", "recipe"))
    return pa.schema([*names, pa.field("vectors", pa.binary(), nullable=False)])


class VectorStore:
    """Vectors by scope and digest of the text. Those made by another `recipe` count as absent."""

    def __init__(self, folder: str, recipe: str) -> None:
        self.table = Table(folder, "vectors", _schema, is_expendable=True)
        self._recipe = recipe

    async def missing(self, memories: Table) -> dict[str, int]:
        """Count, for each scope, the memories without vectors."""
        await self.table.ready()
        key = ["scope", "digest"]
        wanted = await memories.columns(*key, where=col("status") != Status.FORGOTTEN.value)
        present = await self.table.columns(*key, where=col("recipe") == self._recipe)
        absent = wanted.join(present, key, join_type="left anti", use_threads=False)
        return {c["values"]: c["counts"] for c in absent["scope"].value_counts().to_pylist()}

    async def read(self, scope: str) -> AsyncIterator[dict[str, bytes]]:
        await self.table.ready()
        where = (col("scope") == scope) & (col("recipe") == self._recipe)
        async for batch in self.table.scan(where):
            yield {row["digest"]: row["vectors"] for row in batch}

    async def write(self, scope: str, vectors: Mapping[str, bytes]) -> None:
        common = {"scope": scope, "recipe": self._recipe}
        await self.table.append([{**common, "digest": d, "vectors": v} for d, v in vectors.items()])

    async def discard(self, scope: str, digests: Collection[str]) -> None:
        await self.table.ready()
        await self.table.delete((col("scope") == scope) & col("digest").isin(list(digests)))

    async def discard_everywhere(self, digests: Collection[str]) -> None:
        await self.table.ready()
        await self.table.delete(col("digest").isin(list(digests)))
