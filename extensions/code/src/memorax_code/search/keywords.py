"""BM25 over identifiers and their parts."""

import functools
import math
import re
from array import array
from collections import Counter, defaultdict

import numpy as np
import numpy.typing as npt
import Stemmer

_K1, _B = 1.2, 0.6
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]{1,80}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FILLERS = re.compile(
    "a|an|and|are|be|by|def|do|does|for|how|in|is|it|of|on|or|self|that|the|this|to|we|what|where"
)


def parts(word: str) -> list[str]:
    return [part.lower() for part in _PART.findall(word)] if word.isascii() else [word.casefold()]


@functools.lru_cache(maxsize=1 << 16)
def _terms_of(word: str) -> list[str]:
    split = parts(word)
    kept = [part for part in split if not _FILLERS.fullmatch(part)]
    # A stemmer must not be shared between threads.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(kept)
    return [*stems, "".join(split)] if len(split) > 1 else stems


def terms(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) for term in _terms_of(word)]


class Keywords:
    """Rows are numbered as they are added."""

    def __init__(self) -> None:
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._lengths = array("i")

    def add(self, words: list[str]) -> None:
        row = len(self._lengths)
        self._lengths.append(len(words))
        for term, count in Counter(words).items():
            self._postings[term].extend((row, count))

    def scores(self, query: str) -> npt.NDArray[np.float64]:
        lengths = np.array(self._lengths)
        scores = np.zeros(len(lengths))
        for term in self._postings.keys() & terms(query):
            rows, counts = np.array(self._postings[term]).reshape(-1, 2).T
            rarity = math.log(1 + (len(lengths) - len(rows) + 0.5) / (len(rows) + 0.5))
            damping = _K1 * (1 - _B + _B * lengths[rows] / lengths.mean())
            scores[rows] += rarity * counts / (counts + damping)
        return scores
