"""The signals by which a memory is judged to fit a prompt. None grows with the size of a scope."""

import math
from collections.abc import Mapping

import attrs
import numpy as np

from memorax.embedding.encoder import Vector
from memorax.recall import memory_vectors
from memorax.recall.habits import rarity
from memorax.recall.index import Index
from memorax.recall.ranking import Mask
from memorax.recall.subject import Subject
from memorax.store.memory import PLAN

WORDS_AS_COSINE = 0.7
_SHORTLIST = 24
_MOST_FROM_SESSION = 0.3
_COVERAGE_AS_WORDS, _PASSAGE_AS_WHOLE = 0.55, 0.85


@attrs.frozen(kw_only=True)
class Evidence:
    row: int
    signals: dict[str, float]
    """`docs/recall.md` says what each is."""


class _Words:
    """TF-IDF within one pool of rows, where a term is as common as the sessions that hold it."""

    def __init__(self, index: Index, pool: Mask) -> None:
        self._index, self._pool = index, pool
        self._sessions = np.array(index.threads.session)
        self.sessions = self._sessions_among(np.flatnonzero(pool))
        self._lengths = np.array(index.words.norms)

    def match(self, emphasis: Mapping[str, float]) -> tuple[Vector, Vector]:
        """Give each row's cosine, and the share of the weight that it holds at all."""
        cosines, held = (np.zeros(len(self._pool), np.float32) for _ in range(2))
        weights = []
        for term, stress in emphasis.items():
            rows, counts = self._index.words.posting(term)
            holders = self._sessions_among(rows[self._pool[rows]])
            weights.append(weight := stress * rarity(holders, self.sessions) ** 2)
            cosines[rows] += weight * (1 + np.log(counts))
            held[rows] += weight
        cosines /= self._lengths * (math.hypot(*weights) or 1)
        return cosines, held / np.float32(sum(weights) or 1)

    def _sessions_among(self, rows: np.ndarray) -> int:
        sessions = self._sessions[rows]
        return int(np.count_nonzero(sessions[1:] != sessions[:-1])) + bool(len(rows))


def gather(
    index: Index, subject: Subject, context: Mapping[str, float], pool: Mask, allowed: Mask
) -> list[Evidence]:
    """Give the evidence for the likeliest `allowed` rows of a pool.

    `context` has the terms of the session so far.
    """
    if not (allowed := allowed & pool).any():
        return []
    query, matcher = subject.query, _Words(index, pool)
    words, coverage = matcher.match(subject.emphasis)
    stand_in = np.float32(WORDS_AS_COSINE) * coverage
    blend = stand_in
    if query.vector is not None:
        blend = np.where(
            np.array(index.embedded, np.bool_), index.blends.times(query.vector), blend
        )
    promise = np.where(allowed, 3 * words + 0.7 * blend + 0.3 * coverage, -np.inf)
    count = min(_SHORTLIST, int(allowed.sum()))
    rows = sorted(np.argpartition(-promise, count - 1)[:count].tolist(), key=lambda r: -promise[r])
    so_far = matcher.match(context)[0] if context else np.zeros_like(words)
    errors = matcher.match(dict.fromkeys(query.error_terms, 1))[1] if query.error_terms else None
    closest = _closest(index, subject, rows, stand_in)
    best_of_session: dict[int, float] = {}
    found = []
    for row in rows:
        best = best_of_session.setdefault(index.threads.session[row], promise[row])
        ceiling = 1 if query.is_familiar else 1.2 * coverage[row] + 0.1
        matched, meant = math.sqrt(words[row]), blend[row]
        if subject.is_question and index.memories[row].kind == PLAN:
            # One passage may hold the answer, which the rest of a plan would drown.
            matched = max(matched, _COVERAGE_AS_WORDS * coverage[row])
            meant = max(meant, _PASSAGE_AS_WHOLE * closest[row].part)
        signals = {
            "words": matched,
            "coverage": coverage[row],
            "meaning": min(meant, ceiling),
            "passage": min(closest[row].part, ceiling),
            "request": min(closest[row].request, ceiling),
            "session": min(best - promise[row], _MOST_FROM_SESSION),
            "length": math.log(min(len(index.memories[row].text), 3000) + 50),
            "other_error": 0 if errors is None else 1 - errors[row],
            "specificity": subject.specificity,
            "size": math.log1p(subject.size),
            "question": subject.is_question,
            "few_sessions": 1 / matcher.sessions,
            "follow_up": math.sqrt(words[row]) if context else 0,
            "so_far": math.sqrt(so_far[row]),
        }
        found.append(Evidence(row=row, signals={k: float(v) for k, v in signals.items()}))
    return found


def _closest(
    index: Index, subject: Subject, rows: list[int], stand_in: Vector
) -> dict[int, memory_vectors.Closeness]:
    """Text without vectors has its words to speak for it."""
    closest = {row: memory_vectors.Closeness(*[float(stand_in[row])] * 3) for row in rows}
    if (vector := subject.query.vector) is not None:
        embedded = [row for row in rows if index.embedded[row]]
        cosines = memory_vectors.closest([index.vectors[row] for row in embedded], vector)
        for row, found in zip(embedded, cosines, strict=True):
            unread = 0 if memory_vectors.covers_all(index.vectors[row]) else closest[row].part
            closest[row] = found._replace(part=max(found.part, unread))
    return closest
