"""Saved facts and preferences that are so close that one may have overtaken the other."""

import itertools
from datetime import datetime

import numpy as np

from memorax.api.records import PREFERENCE, PROCEDURE, Status
from memorax.curation.preferences import may_contradict, stated_at
from memorax.embedding.encoder import Encoder
from memorax.recall.index import Index
from memorax.store.memory import FACT, Memory
from memorax.text.terms import terms

_CLOSE = 0.7
_SHARED_TERMS = 0.5
_NEWEST, _NEWEST_BY_WORDS = 2000, 300
_MOST_SIMILAR = 3


def _newest(index: Index, kind: str) -> list[int]:
    rows = (row for row in reversed(range(len(index.listed))) if index.listed[row])
    return [row for row in rows if index.memories[row].kind == kind][:_NEWEST]


def _words(memory: Memory) -> set[str]:
    return set(terms(memory.whole_text[:4000]))


def _share_most(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= max(_SHARED_TERMS * len(one | other), 1)


def similar_to(index: Index, encoder: Encoder | None, memory: Memory) -> list[Memory]:
    """Give the closest other memories of any kind, the closest first."""
    words = index.words.scores(_words(memory)) * np.array(index.listed, np.bool_)
    closeness = {int(row): 0.0 for row in np.argsort(-words)[:20] if words[row]}
    if encoder:
        vector = encoder.encode(memory.text)
        cosines = index.blends.times(vector) * np.array(index.listed, np.bool_)
        closeness |= {
            int(row): float(cosines[row]) for row in np.argsort(-cosines)[:20] if cosines[row]
        }
        # A memory saved a moment ago may not have its vectors yet.
        for row in [row for row in closeness if not index.embedded[row]][: _MOST_SIMILAR + 1]:
            closeness[row] = float(encoder.encode(index.memories[row].whole_text) @ vector)
    close = [
        other
        for row in sorted(closeness, key=lambda row: -closeness[row])
        if (other := index.memories[row]).id != memory.id
        and (closeness[row] > _CLOSE or _share_most(_words(memory), _words(other)))
    ]
    return close[:_MOST_SIMILAR]


def _close_pairs(index: Index, rows: list[int]) -> set[tuple[int, int]]:
    pairs: set[tuple[int, int]] = set()
    if embedded := [row for row in rows if index.embedded[row]]:
        vectors = np.array([index.blends[row] for row in embedded])
        close = np.nonzero(np.triu(vectors @ vectors.T > _CLOSE, 1))
        pairs = {(embedded[a], embedded[b]) for a, b in zip(*close, strict=True)}
    words = {row: _words(index.memories[row]) for row in rows[:_NEWEST_BY_WORDS]}
    pairs |= {
        (a, b)
        for a, one in words.items()
        for b, other in words.items()
        if a > b and _share_most(one, other)
    }
    return pairs


def _contradicting(index: Index, rows: list[int]) -> set[tuple[int, int]]:
    close, memories = _close_pairs(index, rows), index.memories
    return {
        (a, b)
        for a, b in itertools.combinations(rows[:_NEWEST_BY_WORDS], 2)
        if may_contradict(memories[a].text, memories[b].text, are_close=(a, b) in close)
    }


def _age(memory: Memory) -> tuple[datetime, int]:
    return (stated_at(memory), memory.arrival) if memory.kind == PREFERENCE else memory.order


def conflicts(index: Index) -> list[tuple[Memory, Memory]]:
    """Give pairs, the older first, that the user has not yet decided on."""
    pairs = _contradicting(index, _newest(index, PREFERENCE))
    for kind in (FACT, PROCEDURE):
        pairs |= _close_pairs(index, _newest(index, kind))
    found = []
    for a, b in sorted(pairs, reverse=True):
        older, newer = sorted((index.memories[a], index.memories[b]), key=_age)
        # A project's fact and one for all projects share an id if they were given the same words.
        if older.id != newer.id and is_open(older, newer):
            found.append((older, newer))
    return found


def is_open(one: Memory, other: Memory) -> bool:
    """Whether both are in force, and the user has not decided between them."""
    return all(
        a.status is Status.ACTIVE and b.id not in (*a.notes.agrees_with, *a.notes.overrules)
        for a, b in ((one, other), (other, one))
    )
