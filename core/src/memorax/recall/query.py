"""What a prompt, or a search, is asking for."""

import re
from datetime import UTC, datetime

import attrs

from memorax.embedding.encoder import Encoder, Vector
from memorax.recall import cues, pastes
from memorax.recall.periods import periods_named
from memorax.redaction.frame import without_recalled_text
from memorax.text.display import well_formed
from memorax.text.terms import STOP_WORDS, foreign_stems, terms

# The model's time grows with the length, and a prompt waits for it.
_EMBEDDED_CHARACTERS = 400
_MAX_TERMS = 100
_MAX_FOLLOW_UP_TERMS = 5
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u2e80-\ud7ff]")
_SENTENCE_WORDS = 4
_ONLY_ENGLISH = STOP_WORDS - {"a", "also", "am", "an", "as", "do", "i", "in", "me", "so", "was"}
_TOKEN = re.compile(r"[A-Za-z0-9_][\w./:-]{2,199}", re.ASCII)
_LOOKS_EXACT = re.compile(r"\w[_./]\w\w|[a-z][A-Z]|[A-Za-z]-?\d|\d[A-Za-z]{2}|^[A-Z]{5,}$|\d{4}")


@attrs.frozen(kw_only=True)
class Query:
    terms: tuple[str, ...]
    foreign_stems: tuple[str, ...] = ()
    first_line_terms: tuple[str, ...]
    vector: Vector | None = attrs.field(eq=False)
    identifiers: tuple[str, ...]
    """Names, paths, codes and hashes, which should be found as they are spelled."""
    periods: list[tuple[datetime, datetime]]
    error_terms: tuple[str, ...]
    """Of a pasted exception and its message."""
    is_familiar: bool
    """Whether the model knows its language. To it, all texts of another look alike."""


def as_query(text: str) -> str:
    return well_formed(pastes.ends_of(without_recalled_text(text)))


def stands_alone(prompt: str) -> bool:
    """Whether a prompt names a subject of its own, unlike "thanks" or "same for refunds"."""
    gist = _gist(pastes.read(prompt))
    words = terms(gist)
    is_follow_up = len(words) <= _MAX_FOLLOW_UP_TERMS and cues.leans_on_the_last_prompt(gist)
    return not (is_follow_up or cues.is_small_talk(gist))


def parse_query(text: str, encoder: Encoder | None) -> Query:
    reading = pastes.read(text)
    return query_about(_gist(reading), reading, encoder)


def query_about(gist: str, reading: pastes.Reading, encoder: Encoder | None) -> Query:
    return Query(
        terms=tuple(dict.fromkeys(terms(f"{gist} {reading.frames}")))[:_MAX_TERMS],
        first_line_terms=tuple(dict.fromkeys(terms(gist.partition("\n")[0])))[:_MAX_TERMS],
        foreign_stems=tuple(dict.fromkeys(foreign_stems(gist, of_query=True)))[:_MAX_TERMS],
        vector=encoder.encode(gist[:_EMBEDDED_CHARACTERS]) if encoder and gist else None,
        identifiers=tuple(identifiers_in(gist))[:8],
        periods=periods_named(reading.typed, datetime.now(UTC)),
        error_terms=tuple(terms(reading.headline)),
        is_familiar=_is_familiar(gist[:_EMBEDDED_CHARACTERS]),
    )


def _is_familiar(gist: str) -> bool:
    """A sentence of another language has accents or small words, and none of those of English."""
    if len(_OTHER_SCRIPT.findall(gist)) >= 0.2 * len(gist):
        return False
    words = [word for word in gist.lower().replace("?", " ").split() if word.isalpha()]
    if len(words) < _SENTENCE_WORDS or not _ONLY_ENGLISH.isdisjoint(words):
        return True
    return "".join(words).isascii() and sum(len(word) < 4 for word in words) < len(words) / 2.5


def identifiers_in(text: str) -> list[str]:
    tokens = dict.fromkeys(token.rstrip("./:-") for token in _TOKEN.findall(text))
    return list(filter(_LOOKS_EXACT.search, tokens))


def _gist(reading: pastes.Reading) -> str:
    # "fix this" and a paste: only the paste can tell what it is about.
    if reading.pasted and not reading.headline and cues.is_small_talk(reading.typed):
        return reading.pasted[: 2 * _EMBEDDED_CHARACTERS]
    return reading.gist
