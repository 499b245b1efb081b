"""Hybrid search: the sum of standardised keyword and vector scores."""

import attrs
import numpy as np

from memorax.embedding.encoder import Vector
from memorax.recall.indexes import Indexes
from memorax.recall.terms import terms
from memorax.store.memory import Memory

_MAX_QUERY_CHARACTERS = 2000


@attrs.frozen
class Hit:
    memory: Memory
    score: float
    cosine: float
    coverage: float
    """The share of the query's terms that the memory holds."""


def _standardised(scores: Vector) -> Vector:
    return np.asarray((scores - scores.mean()) / (scores.std() + 1e-6))


async def search(indexes: Indexes, scope: str, query: str, limit: int) -> list[Hit]:
    index = await indexes.of(scope)
    if not index.memories:
        return []
    query = query[:_MAX_QUERY_CHARACTERS]
    wanted = set(terms(query))
    keywords = index.keywords.scores(wanted)
    cosines = np.zeros_like(keywords)
    if indexes.encoder:
        cosines = index.vectors[: len(keywords)] @ indexes.encoder.encode(query)
    scores = _standardised(keywords) + _standardised(cosines)
    related = (keywords > 0) | (cosines > max(cosines.max() * 0.6, 0))
    rows = np.flatnonzero(related & np.array(index.listed, bool))
    hits = []
    for row in rows[np.argsort(-scores[rows])[:limit]]:
        memory = index.memories[row]
        coverage = len(wanted.intersection(terms(memory.whole_text))) / max(len(wanted), 1)
        hits.append(Hit(memory, float(scores[row]), float(cosines[row]), coverage))
    return hits
