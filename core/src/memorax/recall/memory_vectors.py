"""The vectors of one memory: of the whole, of the request, and of each passage."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from memorax.embedding.encoder import DIMENSIONS, Encoder, Vector
from memorax.recall import pastes
from memorax.store.memory import Memory
from memorax.text.passages import passages

RECIPE = "minilm-l6-q8/whole+request+passages/1"
"""Change it with anything here, and all vectors are made again."""

MAX_PASSAGES = 64
_FIRST_PASSAGE = 2
# One byte a dimension. This model's components stay within about ±0.3.
_SCALE = 400


class Closeness(NamedTuple):
    """A query's cosines to one memory."""

    whole: float
    request: float
    part: float
    """The closest of these two and the passages."""


def embed(encoder: Encoder, memory: Memory) -> bytes:
    request = pastes.read(memory.user).gist
    whole = f"{request}\n{pastes.without_library_frames(memory.text)}".strip()
    parts = passages(memory.text)[:MAX_PASSAGES]
    texts = [whole, request or memory.text.partition("\n")[0], *(parts if len(parts) > 1 else ())]
    vectors = {text: encoder.encode(text) for text in set(texts)}
    scaled = np.array([vectors[text] for text in texts]) * _SCALE
    return bytes(scaled.round().clip(-127, 127).astype(np.int8).tobytes())


def unpack(vectors: bytes) -> Vector:
    matrix = np.frombuffer(vectors, np.int8).reshape(-1, DIMENSIONS)
    return matrix.astype(np.float32) * np.float32(1 / _SCALE)


def blend(vectors: bytes) -> Vector:
    """Give the one vector that stands for the memory when all are compared at once."""
    matrix = unpack(vectors)
    body = matrix[_FIRST_PASSAGE:].mean(axis=0) if len(matrix) > _FIRST_PASSAGE else matrix[0]
    return np.asarray(0.4 * matrix[0] + 0.35 * matrix[1] + 0.25 * body)


def covers_all(vectors: bytes) -> bool:
    """Whether the text had no more passages than get vectors."""
    return len(vectors) < (_FIRST_PASSAGE + MAX_PASSAGES) * DIMENSIONS


def passage_cosines(vectors: bytes, query: Vector) -> Vector:
    return unpack(vectors)[_FIRST_PASSAGE:] @ query


def closest(memories: list[bytes], query: Vector) -> Iterator[Closeness]:
    cosines = iter((unpack(b"".join(memories)) @ query).tolist())
    for vectors in memories:
        own = list(itertools.islice(cosines, len(vectors) // DIMENSIONS))
        yield Closeness(whole=own[0], request=own[1], part=max(own))
