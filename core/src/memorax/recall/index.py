"""One scope's memories, arranged for search."""

from collections.abc import Sequence

import numpy as np

from memorax.embedding.encoder import DIMENSIONS, Encoder
from memorax.recall.keywords import KeywordIndex
from memorax.recall.terms import terms
from memorax.store.memory import Memory, Status

RECIPE = "minilm-l6-q8/whole"


def embed(encoder: Encoder, memory: Memory) -> bytes:
    return encoder.encode(memory.whole_text).astype(np.float16).tobytes()


class Index:
    """Rows only grow: a changed memory leaves its row behind, unlisted, and takes a new one."""

    def __init__(self) -> None:
        self.memories: list[Memory] = []
        self.listed = bytearray()
        self.keywords = KeywordIndex()
        self.vectors = np.zeros((64, DIMENSIONS), np.float32)
        self.unembedded: dict[str, list[int]] = {}
        """The rows that wait for vectors, by digest, oldest first."""
        self._rows: dict[str, int] = {}

    def put(self, memory_id: str, memory: Memory | None) -> None:
        if memory_id in self._rows and self.memories[self._rows[memory_id]] is memory:
            return
        if (old := self._rows.pop(memory_id, None)) is not None:
            self.listed[old] = False
        if memory is None or memory.status is Status.FORGOTTEN:
            return
        row = self._rows[memory_id] = len(self.memories)
        self.memories.append(memory)
        self.listed.append(memory.status is Status.ACTIVE)
        self.keywords.add(terms(" ".join((memory.whole_text, *memory.files))))
        if row == len(self.vectors):
            self.vectors = np.concatenate([self.vectors, np.zeros_like(self.vectors)])
        self.unembedded.setdefault(memory.digest(), []).append(row)

    def attach(self, digest: str, vectors: bytes) -> bool:
        """Give False if no memory has that text."""
        rows: Sequence[int] = self.unembedded.pop(digest, ())
        for row in rows:
            self.vectors[row] = np.frombuffer(vectors, np.float16)
        return bool(rows)
