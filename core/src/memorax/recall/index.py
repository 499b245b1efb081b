"""One scope's memories, arranged for search."""

import math
from array import array
from collections.abc import Iterable

import numpy as np

from memorax.embedding.encoder import DIMENSIONS, Vector
from memorax.recall import cues, meaning, pastes
from memorax.recall.keywords import KeywordIndex
from memorax.recall.passages import worth_reading
from memorax.recall.terms import terms
from memorax.recall.threads import Threads
from memorax.store.memory import COMMIT, Memory, Status

# The matrix grows by blocks, so that it is never copied.
_BLOCK_ROWS = 4096
_SHORT_REPORT_CHARACTERS = 250
# A term's rarity is judged as if among this many more memories, so that ten suffice.
_PRIOR_MEMORIES = 50


class Index:
    """Rows only grow: a changed memory leaves its row behind, unlisted, and takes a new one."""

    def __init__(self) -> None:
        self.memories: list[Memory] = []
        self.threads = Threads(self.memories)
        self.words = KeywordIndex(k1=0.9, b=0.4)
        self.request_words = KeywordIndex(k1=0.9, b=0.4)
        self.path_words = KeywordIndex(k1=1.2, b=0.75)
        self.listed, self.asks, self.is_filler = bytearray(), bytearray(), bytearray()
        self.log_length, self.time = array("f"), array("d")
        self.vectors: list[bytes] = []
        self.embedded = bytearray()
        self.unembedded: dict[str, list[int]] = {}
        """The rows that wait for vectors, by digest, oldest first."""
        self._blocks: list[Vector] = []
        self._rows: dict[str, int] = {}

    def put(self, memory_id: str, memory: Memory | None) -> None:
        if (old := self._rows.get(memory_id)) is not None:
            if self.memories[old] is memory:
                return
            del self._rows[memory_id]
            self.listed[old] = False
            self.threads.remove(old)
        if memory is not None and memory.status is not Status.FORGOTTEN:
            self._rows[memory_id] = len(self.memories)
            self._append(memory)

    def _append(self, memory: Memory) -> None:
        row = len(self.memories)
        self.memories.append(memory)
        self.listed.append(memory.status is Status.ACTIVE)
        self.threads.add(row, linked=memory.status is Status.ACTIVE)

        text = pastes.without_library_frames(memory.whole_text)
        words, paths = terms(text), terms(" ".join(memory.files))
        commit = terms(memory.source.commit) if memory.kind == COMMIT else []
        self.words.add(words + paths + commit)
        self.path_words.add(paths)
        request = pastes.read(memory.user).gist or memory.text.partition("\n")[0][:700]
        self.request_words.add(terms(request))
        self.is_filler.append(_is_filler(memory, request))
        self.asks.append(not memory.user and "?" in text[-80:])
        self.log_length.append(math.log(min(len(text), 2000) + 1))
        self.time.append(memory.created_at.timestamp())

        if row % _BLOCK_ROWS == 0:
            self._blocks.append(np.zeros((_BLOCK_ROWS, DIMENSIONS), np.float32))
        self.vectors.append(b"")
        self.embedded.append(False)
        self.unembedded.setdefault(memory.digest(), []).append(row)

    def attach(self, digest: str, vectors: bytes) -> bool:
        """Give False if no memory waits for these."""
        rows = self.unembedded.pop(digest, [])
        for row in rows:
            self.vectors[row], self.embedded[row] = vectors, True
            self.blended(row)[:] = meaning.blend(vectors)
        return bool(rows)

    def blended(self, row: int) -> Vector:
        block, offset = divmod(row, _BLOCK_ROWS)
        return np.asarray(self._blocks[block][offset])

    def similarities(self, vector: Vector) -> Vector:
        total = len(self.memories)
        parts = (block[: total - n * _BLOCK_ROWS] for n, block in enumerate(self._blocks))
        return np.concatenate([part @ vector for part in parts])

    def likeness(self, row: int, other: int) -> float | None:
        """Give the cosine of two memories, or None without their vectors."""
        if not (self.embedded[row] and self.embedded[other]):
            return None
        first, second = self.blended(row), self.blended(other)
        return float(first @ second / math.sqrt((first @ first) * (second @ second)))

    def rarity(self, term: str) -> float:
        """Give 1 for a term that no memory holds, falling towards 0 as all do."""
        total = len(self.memories) + _PRIOR_MEMORIES
        return 1 - math.log(self.words.holders(term) + 1) / math.log(total + 1)

    def passages_for(self, row: int, wanted: Iterable[str]) -> dict[int, str]:
        known = sorted(filter(self.words.holders, wanted), key=self.words.holders)
        return worth_reading(self.memories[row].text, known)

    def coverage(self, wanted: Iterable[str], text: str) -> float:
        """Give the share of the terms that the text holds, rare ones counting most."""
        held = set(terms(text))
        weights = {term: self.rarity(term) ** 2 for term in wanted}
        return sum(w for term, w in weights.items() if term in held) / (sum(weights.values()) or 1)


def _is_filler(memory: Memory, request: str) -> bool:
    """Whether this is a turn such as "commit it", with a short report and no file changed."""
    if memory.files or len(memory.text) > _SHORT_REPORT_CHARACTERS:
        return False
    return cues.is_small_talk(request if memory.user else memory.text) and not cues.explains(
        memory.text
    )
