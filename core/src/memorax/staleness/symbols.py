"""Anchors to symbols. An extension knows which file defines what; without one, git finds out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from memorax.api.records import Anchor, Symbol
from memorax.scope.locator import Location
from memorax.staleness.files import snapshot
from memorax.staleness.history import History

Defined = Mapping[str, Sequence[str]]
"""The files that define each name."""
FindDefinitions = Callable[[Location, Sequence[str]], Defined | None]

_MAX_NAMESAKES, _MOST_HOLDERS = 8, 60
_PROSE = (".md", ".rst", ".txt")


def searched_definitions(
    history: History | None, names: Sequence[str], *, in_a_hurry: bool = False
) -> Defined:
    """Leave out a name that only a parser could find defined and, in a hurry, a common one."""
    holders = history.files_holding(names) if history and names else {}
    defined: dict[str, list[str]] = {}
    for name, paths in holders.items():
        if history and not (in_a_hurry and len(paths) > _MOST_HOLDERS):
            code = (path for path in sorted(paths) if not path.endswith(_PROSE))
            files = ((path, snapshot(history.root, path)) for path in code)
            if found := [path for path, file in files if file and name in file.defined]:
                defined[name] = found
    return defined


def sole_definers(names: Sequence[str], defined: Defined) -> list[str]:
    return [paths[0] for name in names if len(paths := defined.get(name, ())) == 1]


def symbols_in(path: str, names: Sequence[str], defined: Defined) -> Iterator[Symbol]:
    for name in names:
        if path in (paths := defined.get(name, ())) and len(paths) <= _MAX_NAMESAKES:
            yield Symbol(name, tuple(other for other in paths if other != path))


def whereabouts(root: Path, anchor: Anchor, symbol: Symbol, defined: Defined) -> str:
    """Give the file that defines a symbol now, or "" if it is gone."""
    paths = defined.get(symbol.name, ())
    if anchor.path in paths:
        return anchor.path
    if moved := next((path for path in paths if path not in symbol.namesakes), ""):
        return moved
    # An index knows no variables, and a function may have become one.
    file = snapshot(root, anchor.path)
    return anchor.path if file and symbol.name in file.defined else ""
