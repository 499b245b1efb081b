"""How well a text that is in no index fits a query."""

import functools

from memorax.embedding.encoder import Encoder, Vector
from memorax.recall.index import Index
from memorax.recall.query import Query, as_query
from memorax.recall.selection import WORDS_AS_COSINE


@functools.lru_cache(maxsize=256)
def _vector(encoder: Encoder, text: str) -> Vector:
    return encoder.encode(text)


def closeness(index: Index, encoder: Encoder | None, query: Query, text: str) -> float:
    """The cosine plus half the share of words held, as recall reckons."""
    coverage = index.coverage(query.terms, text := as_query(text))
    cosine = WORDS_AS_COSINE * coverage
    if encoder and query.vector is not None and query.is_latin:
        cosine = float(_vector(encoder, text) @ query.vector)
    return cosine + 0.5 * coverage
