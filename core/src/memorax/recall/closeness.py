"""How well one text fits a query, by a measure that means the same in a scope of any size."""

import functools

from memorax.embedding.encoder import Encoder, Vector
from memorax.recall.evidence import WORDS_AS_COSINE
from memorax.recall.index import Index
from memorax.recall.query import Query, as_query
from memorax.recall.ranking import Hit

_FITS = 0.55


@functools.lru_cache(maxsize=256)
def _vector(encoder: Encoder, text: str) -> Vector:
    return encoder.encode(text)


def closeness(index: Index, encoder: Encoder | None, query: Query, text: str) -> float:
    """The cosine plus half the share of words held."""
    coverage = index.coverage(query.terms, text := as_query(text))
    cosine = WORDS_AS_COSINE * coverage
    if encoder and query.vector is not None and query.is_familiar:
        cosine = float(_vector(encoder, text) @ query.vector)
    return cosine + 0.5 * coverage


def fits_well(index: Index, query: Query, hit: Hit) -> bool:
    coverage = index.coverage_of(query.terms, hit.row)
    cosine = (
        hit.cosine if hit.cosine is not None and query.is_familiar else WORDS_AS_COSINE * coverage
    )
    return hit.signals.get("exact", 0) > 0 or cosine + 0.5 * coverage >= _FITS
