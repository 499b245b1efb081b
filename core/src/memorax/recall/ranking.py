"""Rank search results by a weighted sum of signals. `docs/benchmarks.md` shows what each adds."""

import itertools
import re
from collections.abc import Mapping

import attrs
import numpy as np
import numpy.typing as npt

from memorax.embedding.encoder import Vector
from memorax.recall import memory_vectors
from memorax.recall.index import Index
from memorax.recall.query import Query
from memorax.store.memory import COMMIT, Memory
from memorax.text.terms import terms

WEIGHTS: Mapping[str, float] = {
    "words": 1.0,
    "request": 0.3,
    "paths": 0.2,
    "meaning": 1.6,
    "neighbours": 0.15,
    "session": 0.5,
    "length": 0.4,
    "date": 4.0,
    "passage": 0.5,
    "exact": 1.0,
}
# Only this many are looked at closely, for their best passage and exact spellings.
_SHORTLIST = 50
# A memory that shares no word with the query must come this close to the nearest in meaning.
_RELATED = 0.6

Mask = npt.NDArray[np.bool_]
_WORD = re.compile(r"\w", re.ASCII)


@attrs.frozen(kw_only=True)
class Hit:
    row: int
    memory: Memory
    score: float
    signals: dict[str, float]
    """Each signal's share of the score."""
    cosine: float | None
    """Of the memory's closest part; None without vectors."""


def _standardised(scores: Vector) -> Vector:
    return np.asarray((scores - scores.mean()) / (scores.std() + np.float32(1e-6)))


def search(
    index: Index,
    query: Query,
    limit: int,
    weights: Mapping[str, float] = WEIGHTS,
    *,
    allowed: Mask | None = None,
) -> list[Hit]:
    """`allowed` marks the rows to choose from, if not the listed ones."""
    if not index.memories:
        return []
    words = index.words.scores(query.terms)
    words = np.maximum(words, index.foreign_words.scores(query.foreign_stems))
    cosines = _cosines(index, query)
    signals = {
        "words": weights["words"] * _standardised(words),
        "request": weights["request"] * _standardised(index.request_words.scores(query.terms)),
        "paths": weights["paths"] * _standardised(index.path_words.scores(query.first_line_terms)),
        "meaning": weights["meaning"] * _standardised(cosines),
    }
    if allowed is None:
        allowed = np.array(index.listed, np.bool_)
    own = np.where(allowed, sum(signals.values()), np.float32(0))
    signals["neighbours"] = weights["neighbours"] * _from_neighbours(index, np.maximum(own, 0))
    signals["session"] = weights["session"] * _best_in_session(index, own)
    signals["length"] = weights["length"] * _standardised(np.array(index.log_length))
    if query.periods:
        times = np.array(index.time)
        within = [(times >= a.timestamp()) & (times < b.timestamp()) for a, b in query.periods]
        signals["date"] = np.any(within, axis=0) * np.float32(weights["date"])

    related = np.append(
        (words > 0) | (cosines > max(_RELATED * cosines.max(where=allowed, initial=0), 0)), False
    )
    answers_one = related[np.array(index.threads.previous)]
    rows = np.flatnonzero(allowed & (related[:-1] | answers_one))
    scores = np.asarray(sum(signals.values()))[rows]
    if len(rows) > (kept := max(limit, _SHORTLIST)):
        rows = rows[np.argpartition(-scores, kept)[:kept]]
    hits = _looked_at_closely(index, query, rows.tolist(), signals, cosines, weights)
    return sorted(hits, key=lambda hit: (hit.score, hit.memory.order), reverse=True)[:limit]


def _cosines(index: Index, query: Query) -> Vector:
    embedded = np.array(index.embedded, np.bool_)
    if query.vector is None or not embedded.any():
        return np.zeros(len(embedded), np.float32)
    cosines = index.blends.times(query.vector)
    if not embedded.all():
        cosines[~embedded] = cosines[embedded].mean()
    return cosines


def _from_neighbours(index: Index, own: Vector) -> Vector:
    """An answer often repeats no word of what it answers, so a turn gains from those around it."""
    # A last entry stands for "no neighbour", whose index is -1.
    previous = np.append(index.threads.previous, -1)
    following = np.append(index.threads.following, -1)
    own = np.append(own, np.float32(0))
    asked = own * np.append(np.array(index.asks, np.bool_), False)
    before, after = own[previous], own[following]
    credit = before + after + 0.65 * (before[previous] + after[following]) + 1.3 * asked[previous]
    return np.asarray(credit[:-1])


def _best_in_session(index: Index, own: Vector) -> Vector:
    sessions = np.array(index.threads.session, np.intp)
    best = np.full_like(own, -np.inf)
    np.maximum.at(best, sessions, own)
    return best[sessions]


def _looked_at_closely(
    index: Index,
    query: Query,
    rows: list[int],
    signals: dict[str, Vector],
    cosines: Vector,
    weights: Mapping[str, float],
) -> list[Hit]:
    shares = {name: scores[rows].tolist() for name, scores in signals.items()}
    spread = float(cosines.std()) + 0.01
    totals = np.sum(list(shares.values()), axis=0)
    exact = (_exactness(index, query, rows) * (np.ptp(totals) + 1 if rows else 0)).tolist()
    closest = {}
    if query.vector is not None:
        embedded = [row for row in rows if index.embedded[row]]
        found = memory_vectors.closest([index.vectors[row] for row in embedded], query.vector)
        gains = ((each.part, each.part - max(each.whole, each.request)) for each in found)
        closest = dict(zip(embedded, gains, strict=True))
    hits = []
    for position, row in enumerate(rows):
        own = {name: values[position] for name, values in shares.items()}
        cosine, gain = closest.get(row, (None, 0))
        own["passage"] = weights["passage"] * gain / spread
        own["exact"] = weights["exact"] * exact[position]
        memory = index.memories[row]
        hits.append(
            Hit(row=row, memory=memory, score=sum(own.values()), signals=own, cosine=cosine)
        )
    return hits


def _exactness(index: Index, query: Query, rows: list[int]) -> Vector:
    """Give 1 where the query is nothing but identifiers that the memory holds, as spelled."""
    exactness = np.zeros(len(rows), np.float32)
    whole = sum(index.rarity(term) for term in query.terms) or 1
    texts = [_spelled_out(index.memories[row]) for row in rows] if query.identifiers else []
    for identifier in query.identifiers:
        share = min(sum(index.rarity(term) for term in set(terms(identifier))) / whole, 1)
        is_hash = bool(re.fullmatch("[0-9a-f]{7,}", identifier))
        for position, text in enumerate(texts):
            if identifier in text and _stands_in(text, identifier, may_go_on=is_hash):
                exactness[position] += share**2
    return exactness


def _spelled_out(memory: Memory) -> str:
    commit = memory.source.commit if memory.kind == COMMIT else ""
    return "\n".join((memory.user, memory.text, commit, *memory.files))


def _stands_in(text: str, identifier: str, *, may_go_on: bool) -> bool:
    # Compiling a pattern for each identifier would cost more than the search.
    pieces = f" {text} ".split(identifier)
    return any(
        not _WORD.match(before[-1:]) and (may_go_on or not _WORD.match(after))
        for before, after in itertools.pairwise(pieces)
    )
