"""BM25 over postings that only grow."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np

from memorax.embedding.encoder import Vector


class KeywordIndex:
    def __init__(self, *, k1: float, b: float) -> None:
        self._k1, self._b = k1, b
        self._postings: dict[str, array[int]] = {}
        self._lengths = array("f")
        self._damping: Vector = np.zeros(0, np.float32)

    def add(self, terms: list[str]) -> None:
        row = len(self._lengths)
        self._lengths.append(len(terms))
        for term, count in Counter(terms).items():
            if term in self._postings:
                self._postings[term].extend((row, count))
            else:
                self._postings[term] = array("i", (row, count))

    def holders(self, term: str) -> int:
        return len(self._postings.get(term, ())) // 2

    def scores(self, terms: Iterable[str]) -> Vector:
        total = len(self._lengths)
        if len(self._damping) != total:
            lengths = np.array(self._lengths)
            self._damping = self._k1 * (1 - self._b + self._b * lengths / max(lengths.mean(), 1))
        scores = np.zeros(total, np.float32)
        for term in terms:
            if posting := self._postings.get(term):
                pairs = np.array(posting).reshape(-1, 2)
                rows, counts = pairs[:, 0].astype(np.intp), pairs[:, 1].astype(np.float32)
                rarity = math.log(1 + (total - len(rows) + 0.5) / (len(rows) + 0.5))
                scores[rows] += rarity * (self._k1 + 1) * counts / (counts + self._damping[rows])
        return scores
