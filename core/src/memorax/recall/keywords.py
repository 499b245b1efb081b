"""BM25 over postings that only grow."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np

from memorax.embedding.encoder import Vector

_K1, _B = 0.9, 0.4


class KeywordIndex:
    def __init__(self) -> None:
        self._postings: dict[str, array[int]] = {}
        self._lengths = array("f")

    def add(self, terms: list[str]) -> None:
        row = len(self._lengths)
        self._lengths.append(len(terms))
        for term, count in Counter(terms).items():
            self._postings.setdefault(term, array("i")).extend((row, count))

    def scores(self, terms: Iterable[str]) -> Vector:
        lengths = np.array(self._lengths)
        scores = np.zeros_like(lengths)
        damping = _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1))
        for term in set(terms):
            if posting := self._postings.get(term):
                rows, counts = np.array(posting).reshape(-1, 2).T
                rarity = math.log(1 + (len(lengths) - len(rows) + 0.5) / (len(rows) + 0.5))
                scores[rows] += rarity * counts * (_K1 + 1) / (counts + damping[rows])
        return scores
