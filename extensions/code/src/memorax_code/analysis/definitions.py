"""Compare two versions of some files, symbol by symbol.

A new definition is taken for a renamed or moved one if another vanished with it and their texts are
85% alike: 65% under the same name, and identical if under 60 characters.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal

import attrs
from rapidfuzz import fuzz

from memorax_code import parser
from memorax_code.facts import CALLABLE_KINDS, Symbol

_MAX_BYTES = 2 << 20
_ANNOTATION = re.compile(r"\s*(@\w|#\[)")
_ALIKE = 85
# Shorter definitions resemble each other by chance.
_TELLING_LENGTH = 60
_MAX_COMPARISONS = 200

How = Literal["added", "modified", "removed", "renamed", "moved"]


@attrs.frozen
class Definition:
    symbol: Symbol
    text: str
    own_text: str
    """For a class or the like, without its members."""


@attrs.frozen
class Change:
    how: How
    symbol: Symbol
    """As it is now or, if it is gone, as it was."""
    before: Symbol | None = None


def is_source(path: str, source: bytes) -> bool:
    return bool(parser.language_of(path)) and len(source) <= _MAX_BYTES and b"\0" not in source


def lines_of(source: bytes) -> list[str]:
    return [line.rstrip() for line in source.decode(errors="replace").split("\n")]


def span(symbol: Symbol, lines: list[str]) -> range:
    """Give the indexes of its lines, with its decorators."""
    first = min(symbol.line - 1, len(lines))
    while first > 0 and _ANNOTATION.match(lines[first - 1]):
        first -= 1
    return range(first, min(symbol.end_line, len(lines)))


def text_of(symbol: Symbol, source: bytes) -> str:
    lines = lines_of(source)
    return "\n".join(lines[index] for index in span(symbol, lines))


def definitions(path: str, source: bytes) -> dict[str, Definition]:
    """Give them by qualified name. Overloads are one definition."""
    if not source or not is_source(path, source):
        return {}
    lines = lines_of(source)
    spans = {symbol: span(symbol, lines) for symbol in parser.extract(path, source).symbols}
    innermost = {}
    for symbol in sorted(spans, key=lambda each: -len(spans[each])):
        innermost.update(dict.fromkeys(spans[symbol], spans[symbol]))
    found: dict[str, Definition] = {}
    for symbol, indexes in spans.items():
        text = "\n".join(lines[index] for index in indexes)
        own = (i for i in indexes if symbol.kind in CALLABLE_KINDS or innermost[i] == indexes)
        own_text = "\n".join(lines[index] for index in own if lines[index])
        if earlier := found.get(symbol.qualified_name):
            text, own_text = f"{earlier.text}\n{text}", f"{earlier.own_text}\n{own_text}"
        found[symbol.qualified_name] = Definition(symbol, text, own_text)
    return found


def origin(new: Definition, gone: Iterable[Definition]) -> Definition | None:
    """Give the vanished definition that a new one is, under another name or in another place."""
    name, best, best_score = new.symbol.name, None, 0.0
    text = " ".join(new.text.split())
    for old in gone:
        if old.symbol.kind != new.symbol.kind:
            continue
        was = " ".join(old.text.replace(old.symbol.name, name).split())
        is_namesake, is_near = old.symbol.name == name, old.symbol.path == new.symbol.path
        if len(text) >= _TELLING_LENGTH:
            score = fuzz.ratio(text, was, score_cutoff=_ALIKE - 20 * is_namesake)
        else:
            score = 100 * (text == was and (is_namesake or is_near))
        if score and (score := score + 20 * is_namesake + is_near) > best_score:
            best, best_score = old, score
    return best


def relocation(old: Symbol, new: Symbol) -> How:
    return "moved" if old.qualified_name == new.qualified_name else "renamed"


def compare(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> list[Change]:
    changes, fresh = [], []
    gone: dict[Symbol, Definition] = {}
    for path in sorted({*before, *after}):
        old, new = (definitions(path, files.get(path, b"")) for files in (before, after))
        gone |= {each.symbol: each for name, each in old.items() if name not in new}
        for name, each in new.items():
            if name not in old:
                fresh.append(each)
            elif each.own_text != old[name].own_text:
                changes.append(Change("modified", each.symbol, old[name].symbol))
    related = defaultdict(list)
    for symbol in gone:
        related[symbol.name].append(symbol)
        related[symbol.path].append(symbol)
    # Namesakes go first, or a lookalike could take their origin.
    for each in sorted(fresh, key=lambda each: each.symbol.name not in related):
        near = [*related.get(each.symbol.name, ()), *related.get(each.symbol.path, ())]
        candidates = gone if len(gone) <= _MAX_COMPARISONS else near[:_MAX_COMPARISONS]
        if was := origin(each, (gone[symbol] for symbol in candidates if symbol in gone)):
            del gone[was.symbol]
            changes.append(Change(relocation(was.symbol, each.symbol), each.symbol, was.symbol))
        else:
            changes.append(Change("added", each.symbol))
    changes += [Change("removed", symbol, symbol) for symbol in gone]
    return sorted(changes, key=lambda change: (change.symbol.path, change.symbol.line))
