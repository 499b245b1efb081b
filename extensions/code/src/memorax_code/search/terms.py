"""Split identifiers and prose into stemmed search terms."""

import functools
import re

import Stemmer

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
