"""Cut a long text into the parts that are embedded, and quoted, one by one."""

import heapq
import re
from collections.abc import Iterator, Sequence

_SHORTEST, _LONGEST = 160, 700
_MOST_READ = 14
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def passages(text: str) -> list[str]:
    """Give paragraphs, with short ones and headings joined to the next, and long ones split."""
    found: list[str] = []
    for piece in _pieces(text):
        if found and len(found[-1]) < _SHORTEST and not piece.startswith("#"):
            found[-1] += f"\n{piece}"
        else:
            found.append(piece)
    return found


def _pieces(text: str) -> Iterator[str]:
    for paragraph in _PARAGRAPH_END.split(text):
        start = 0
        while len(paragraph) - start > _LONGEST:
            window = paragraph[start : start + _LONGEST]
            ends = (window.rfind(mark, _SHORTEST) for mark in (". ", "\n", "。", " "))
            length = next((end + 1 for end in ends if end > 0), _LONGEST)
            yield window[:length].strip()
            start += length
        if rest := paragraph[start:].strip():
            yield rest


def worth_reading(text: str, rarest_first: Sequence[str]) -> dict[int, str]:
    """Give passages by position: all or, of a long text, the likeliest to hold the terms."""
    found = dict(enumerate(passages(text)))
    if len(found) <= _MOST_READ:
        return found
    # A stem's last letter may differ from the word's.
    beginnings = [term[:-1] if len(term) > 4 else term for term in rarest_first[:6]]

    def promise(position: int) -> float:
        lowered = found[position].lower()
        held = sum(1 / rank for rank, term in enumerate(beginnings, 2) if term in lowered)
        return held + 9 * (position in (0, len(found) - 1))

    return {n: found[n] for n in sorted(heapq.nlargest(_MOST_READ, found, key=promise))}
