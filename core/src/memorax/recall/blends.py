"""The matrix in which one vector stands for each memory."""

import numpy as np

from memorax.embedding.encoder import DIMENSIONS, Vector

_BLOCK_ROWS = 1024


class Blends:
    """It grows by blocks, so that it is never copied. The first rows may be a snapshot's."""

    def __init__(self, stored: memoryview | bytes = b"") -> None:
        self._stored: Vector = np.frombuffer(stored, np.float32).reshape(-1, DIMENSIONS)
        self._blocks: list[Vector] = []
        self._added = 0

    def grow(self) -> None:
        if self._added % _BLOCK_ROWS == 0:
            self._blocks.append(np.zeros((_BLOCK_ROWS, DIMENSIONS), np.float32))
        self._added += 1

    def __getitem__(self, row: int) -> Vector:
        block, offset = divmod(row - len(self._stored), _BLOCK_ROWS)
        return np.asarray(self._stored[row] if block < 0 else self._blocks[block][offset])

    def __setitem__(self, row: int, vector: Vector) -> None:
        if row < len(self._stored) and not self._stored.flags.writeable:
            self._stored = self._stored.copy()
        self[row][:] = vector

    def parts(self) -> list[Vector]:
        added = (block[: self._added - n * _BLOCK_ROWS] for n, block in enumerate(self._blocks))
        return [self._stored, *added]

    def times(self, vector: Vector) -> Vector:
        return np.concatenate([part @ vector for part in self.parts()])
