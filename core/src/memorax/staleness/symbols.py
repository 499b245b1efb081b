"""Anchors to symbols, where an extension knows which file defines what."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from memorax.api.records import Anchor, Symbol
from memorax.scope.locator import Location
from memorax.staleness.files import snapshot

Defined = Mapping[str, Sequence[str]]
"""The files that define each name."""
FindDefinitions = Callable[[Location, Sequence[str]], Defined | None]

_MAX_NAMESAKES = 8


def sole_definers(names: Sequence[str], defined: Defined) -> list[str]:
    return [paths[0] for name in names if len(paths := defined.get(name, ())) == 1]


def symbols_in(path: str, names: Sequence[str], defined: Defined) -> Iterator[Symbol]:
    for name in names:
        if path in (paths := defined.get(name, ())) and len(paths) <= _MAX_NAMESAKES:
            yield Symbol(name, tuple(other for other in paths if other != path))


def whereabouts(root: Path, anchor: Anchor, symbol: Symbol, defined: Defined) -> str:
    """Give the file that defines a symbol now, or "" if it is gone."""
    paths = defined[symbol.name]
    if anchor.path in paths:
        return anchor.path
    if moved := next((path for path in paths if path not in symbol.namesakes), ""):
        return moved
    # An index knows no variables, and a function may have become one.
    file, assigned = snapshot(root, anchor.path), rf"(?m)^{re.escape(symbol.name)}\s*[:=]"
    return anchor.path if file and re.search(assigned.encode(), file.content) else ""
