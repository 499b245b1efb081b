"""Which of two memories that answer about equally well comes first."""

import functools
from collections.abc import Sequence

import attrs

from memorax.recall.index import Index
from memorax.recall.query import Query
from memorax.recall.ranking import Hit
from memorax.recall.reversals import takes_back
from memorax.store.memory import FACT, Memory
from memorax.text.terms import terms

_JUST_AS_CLOSE, _AS_CLOSE = 0.1, 0.2
_RELATED, _ALIKE = 0.3, 0.55
_SHORT_CHARACTERS = 300
_SHARED_TERMS = 0.5
_COMPARED = 8
_NUDGE = 0.1
_JUST = 0.001


def standing_of(hit: Hit, *, stale: bool) -> dict[str, int]:
    notes = hit.memory.notes
    points = {"pinned": 3 * notes.pinned, "useful": min(notes.useful, 2), "wrong": -6 * notes.wrong}
    points |= {"stale": -2 * stale, "echo": -bool(notes.echoes)}
    return {reason: value for reason, value in points.items() if value}


def _is_about_as_good(index: Index, query: Query, hit: Hit, other: Hit) -> bool:
    if hit.signals["exact"] < other.signals["exact"]:
        return False
    if hit.cosine is not None and other.cosine is not None:
        behind = other.cosine - hit.cosine
        if not _JUST_AS_CLOSE < behind < _AS_CLOSE:
            return behind < _AS_CLOSE
    own, others = (index.coverage(query.terms, h.memory.whole_text[:2000]) for h in (hit, other))
    return own >= _SHARED_TERMS * others


@functools.lru_cache(maxsize=2 * _COMPARED)
def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def is_newer_and_alike(index: Index, query: Query, hit: Hit, other: Hit) -> bool:
    if query.periods or hit.memory.order <= other.memory.order or hit.memory.notes.echoes:
        return False
    likeness = index.likeness(hit.row, other.row)
    if (likeness is not None and likeness < _RELATED) or hit.signals["exact"] < other.signals[
        "exact"
    ]:
        return False
    newer, older = (
        _words(" ".join((*each.memory.labels, each.memory.whole_text[:4000])))
        for each in (hit, other)
    )
    if not older.intersection(query.terms) <= newer:
        return False
    if takes_back(hit.memory, set(older.difference(query.terms))):
        return True
    if (
        _is_a_short_fact(hit.memory)
        and _is_a_short_fact(other.memory)
        and newer >= set(query.terms)
    ):
        return True
    if likeness is None:
        return len(newer & older) >= _SHARED_TERMS * len(older)
    return likeness >= _ALIKE and _is_about_as_good(index, query, hit, other)


def _is_a_short_fact(memory: Memory) -> bool:
    return (
        memory.kind == FACT and not memory.source.session and len(memory.text) < _SHORT_CHARACTERS
    )


def _rescored(hit: Hit, score: float, reason: str) -> Hit:
    signals = {**hit.signals, reason: hit.signals.get(reason, 0) + score - hit.score}
    return attrs.evolve(hit, score=score, signals=signals)


def reorder(index: Index, query: Query, hits: Sequence[Hit], stale: Sequence[bool]) -> list[Hit]:
    """Move hits past others that answer about as well. A far better answer stays ahead."""
    hits = list(hits)
    points = [standing_of(hit, stale=flag) for hit, flag in zip(hits, stale, strict=True)]
    totals = [sum(each.values()) for each in points]
    for n in sorted(range(min(len(hits), _COMPARED)), key=lambda n: hits[n].memory.order):
        above = (other for other in hits[:_COMPARED] if other.score >= hits[n].score)
        if older := [o.score for o in above if is_newer_and_alike(index, query, hits[n], o)]:
            hits[n] = _rescored(hits[n], max(older) + _JUST, "newer")
    for n in sorted(filter(totals.__getitem__, range(len(hits))), key=lambda n: abs(totals[n])):
        hit, total = hits[n], totals[n]
        score = hit.score + _NUDGE * total
        sources = [echo.id for echo in hit.memory.notes.echoes if total < 0]
        for other, other_total in zip(hits, totals, strict=True):
            if total > max(other_total, 0) and _is_about_as_good(index, query, hit, other):
                score = max(score, other.score + _JUST)
            elif other.memory.id in sources or (
                total < min(other_total, 0) and _is_about_as_good(index, query, other, hit)
            ):
                score = min(score, other.score - _JUST)
        hits[n] = _rescored(hit, score, max(points[n], key=lambda why: abs(points[n][why])))
    return sorted(hits, key=lambda hit: -hit.score)
