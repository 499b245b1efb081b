"""Find symbols by an exact or a similar name."""

from rapidfuzz import fuzz, process

from memorax_code.analysis.roles import is_test_file
from memorax_code.facts import Symbol
from memorax_code.questions import Workspace, split_reference

_MIN_SIMILARITY = 72
_MAX_NAME_CHARACTERS = 300
_LESSER_KINDS = {"constant": 1, "module": 1, "section": 2}


def _prominence(symbol: Symbol) -> tuple[int, bool, int, int, str]:
    """Sorts a definition before a heading, a test's namesake, a member and a declaration."""
    return (
        _LESSER_KINDS.get(symbol.kind, 0),
        is_test_file(symbol.path),
        symbol.qualified_name.count("."),
        symbol.line - symbol.end_line,
        symbol.path,
    )


def exact(workspace: Workspace, reference: str) -> list[Symbol]:
    path, name = split_reference(reference)
    found = workspace.named(reference)
    if path and not found:
        found = [s for s in workspace.named(name) if f"/{s.path}".endswith(f"/{path}")]
    return sorted(found, key=_prominence)


def similar(workspace: Workspace, reference: str, limit: int) -> list[Symbol]:
    name = split_reference(reference)[1][:_MAX_NAME_CHARACTERS].replace("::", ".")
    spellings, wanted = _spellings(workspace, qualified="." in name), _folded(name)
    if not wanted:
        return []
    close = process.extract(
        wanted, list(spellings), scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY, limit=limit
    )
    holding = sorted((each for each in spellings if wanted in each), key=len)[:limit]
    ranked = dict.fromkeys([*(match[0] for match in close), *holding])
    return [symbol for each in ranked for symbol in sorted(spellings[each], key=_prominence)]


def _folded(name: str) -> str:
    return name.casefold().replace("_", "").replace(" ", "")


def _spellings(workspace: Workspace, *, qualified: bool) -> dict[str, list[Symbol]]:
    key = (__name__, qualified)
    if key not in workspace.cache:
        table = workspace.cache[key] = {}
        for symbol in workspace.graph.symbols():
            name = symbol.qualified_name if qualified else symbol.name
            table.setdefault(_folded(name), []).append(symbol)
    spellings: dict[str, list[Symbol]] = workspace.cache[key]
    return spellings
