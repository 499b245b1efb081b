"""BM25 over postings that only grow. numpy is imported late, since hooks load the SDK too."""

from __future__ import annotations

import bisect
import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt

    _Floats = npt.NDArray[np.float32]


class KeywordIndex:
    """BM25. Rows are lists of terms, numbered as they are added."""

    def __init__(self, *, k1: float, b: float) -> None:
        self._k1, self._b = k1, b
        self._postings: dict[str, array[int]] = {}
        self._lengths = array("f")
        self.norms = array("f")
        """The length of each row as a vector of logarithmic counts."""
        self._damping: _Floats | None = None

    def add(self, terms: list[str]) -> None:
        row = len(self._lengths)
        self._lengths.append(len(terms))
        counts = Counter(terms)
        self.norms.append(math.hypot(*(1 + math.log(n) for n in counts.values())) or 1)
        for term, count in counts.items():
            if term not in self._postings:
                self._postings[term] = array("i", self._pairs(term))
            self._postings[term].extend((row, count))

    def _pairs(self, term: str) -> Sequence[int]:
        """Give a row and its count, for each row that holds the term."""
        return self._postings.get(term, ())

    def holders(self, term: str) -> int:
        return len(self._pairs(term)) // 2

    def holds(self, row: int, term: str) -> bool:
        posting = self._pairs(term)
        at = 2 * bisect.bisect_left(range(0, len(posting), 2), row, key=posting.__getitem__)
        return at < len(posting) and posting[at] == row

    def posting(self, term: str) -> tuple[npt.NDArray[np.intp], _Floats]:
        """Give the rows that hold a term, and how often."""
        import numpy as np

        pairs = np.array(self._pairs(term), np.int32).reshape(-1, 2)
        return pairs[:, 0].astype(np.intp), pairs[:, 1].astype(np.float32)

    def scores(self, terms: Iterable[str]) -> _Floats:
        """Give each row's score, as a numpy array."""
        import numpy as np

        total = len(self._lengths)
        if self._damping is None or len(self._damping) != total:
            lengths = np.array(self._lengths)
            self._damping = self._k1 * (
                1 - self._b + self._b * lengths / max(lengths.mean() if total else 0, 1)
            )
        scores = np.zeros(total, np.float32)
        for term in terms:
            if self.holders(term):
                rows, counts = self.posting(term)
                rarity = math.log(1 + (total - len(rows) + 0.5) / (len(rows) + 0.5))
                scores[rows] += rarity * (self._k1 + 1) * counts / (counts + self._damping[rows])
        return scores
