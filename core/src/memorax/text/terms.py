"""Split text into the terms that keyword search matches."""

import functools
import re
import unicodedata

import Stemmer

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+(?:\+\+|#)?")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,64}")
_IS_CYRILLIC = re.compile("[\u0400-\u04ff]").match
_STEMMERS = {name: Stemmer.Stemmer(name).stemWord for name in ("en", "ru", "de", "es")}
# Snowball has no Ukrainian. Spelled as in Russian, most of its endings are Russian ones.
_AS_RUSSIAN = str.maketrans("іїєґ", "ииег")
# The script does not tell these from English, so a text's small words must.
_SMALL_WORDS = {
    "de": frozenset(
        re.findall(
            r"\w+", "der die das dem den und nicht ist sind ein eine mit für wir wird werden im"
        )
    ),
    "es": frozenset(
        re.findall(r"\w+", "el la los las del que es son una con para por se en de no y")
    ),
}
_FOREIGN_CHARACTERS = 20_000

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about also am an and any are as at be been but by can could d did do does for from had
        has have he her him his how i if in into is it its just ll m me my of on or our re s she
        should so t than that the their them then there these they this those to us ve was we were
        what when where which who why will with would you your""",
    )
)


@functools.lru_cache(maxsize=1 << 15)
def _terms_of(word: str) -> tuple[str, ...]:
    if _IS_UNSPACED(word):
        # These scripts mark no word ends, and most of their words have two characters.
        return tuple(word[i : i + 2] for i in range(max(len(word) - 1, 1)))
    if _HASH.fullmatch(word):
        return tuple({word, word[:7]})  # so that an abbreviation finds it, and the reverse
    parts = _PART.findall(word) if word.isascii() else []
    words = [word.casefold(), *(map(str.lower, parts) if len(parts) > 1 else ())]
    return tuple(_stem(each) for each in words if each not in STOP_WORDS)


def _stem(word: str) -> str:
    if not _IS_CYRILLIC(word):
        return str(_STEMMERS["en"](word))
    # Twice, since a bare stem may end like a verb, and lose more than its other forms.
    return str(_STEMMERS["ru"](_STEMMERS["ru"](re.sub("ів$", "ов", word).translate(_AS_RUSSIAN))))


def foreign_stems(text: str, *, of_query: bool = False) -> list[str]:
    """Give a German or Spanish text's stems, marked so. A query may be either."""
    words = _WORD.findall(text[:_FOREIGN_CHARACTERS].lower())
    return [
        f"{language}:{_STEMMERS[language](word[:100])}"
        for language, small in _SMALL_WORDS.items()
        if of_query or len(small.intersection(words)) >= max(2, min(len(words) // 25, 5))
        for word in words
        if len(word) > 3 and word not in small
    ]


def terms(text: str) -> list[str]:
    """Give stemmed words; an identifier yields itself and its parts."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text))
    return [term for word in words for term in _terms_of(word[:100])]
