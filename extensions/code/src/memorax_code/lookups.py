"""Answer `find`, `outline`, `callers` and `callees`."""

from collections.abc import Iterable
from typing import Any

from memorax_code.analysis.doubts import doubts, listed
from memorax_code.facts import Symbol
from memorax_code.graph import Binding, Edge
from memorax_code.questions import Workspace, row
from memorax_code.search import names


def described(symbols: Iterable[Symbol]) -> dict[str, Any]:
    rows = [
        row(each) | {"end_line": each.end_line, "signature": each.signature} for each in symbols
    ]
    return {"results": rows}


def find(workspace: Workspace, name: str, limit: int) -> dict[str, Any]:
    found = names.exact(workspace, name) or names.similar(workspace, name, limit)
    return described(found[:limit])


def outline(workspace: Workspace, file: str) -> dict[str, Any]:
    symbols = workspace.graph.in_file(workspace.file(file))
    return described(sorted(symbols, key=lambda symbol: (symbol.line, -symbol.end_line)))


def callers(workspace: Workspace, symbol: str) -> dict[str, Any]:
    graph, forms = workspace.graph, _forms(workspace, symbol)
    edges = (edge for each in forms for edge in graph.callers(each))
    notes = doubts(workspace, forms[:1])
    uses = graph.uses(forms[0], workspace.source)
    if others := [use for use in uses if use.binding in (Binding.SURE, Binding.GUESS)]:
        places = listed(f"{use.user.path}:{use.line}" for use in others)
        notes.append(f"`impact` also lists what uses it in other ways, or may: {places}")
    return _by_symbol((edge.caller, edge) for edge in edges) | {"notes": notes}


def callees(workspace: Workspace, symbol: str) -> dict[str, Any]:
    edges = (edge for each in _forms(workspace, symbol) for edge in workspace.graph.callees(each))
    return _by_symbol((edge.callee, edge) for edge in edges)


def _forms(workspace: Workspace, reference: str) -> list[Symbol]:
    """A name stands for all its overloads, and a line for the one that is there."""
    symbol = workspace.symbol(reference)
    if reference.rpartition(":")[2].isdecimal():
        return [symbol]
    in_file = workspace.graph.in_file(symbol.path)
    return [each for each in in_file if each.qualified_name == symbol.qualified_name]


def _by_symbol(pairs: Iterable[tuple[Symbol, Edge]]) -> dict[str, Any]:
    calls: dict[Symbol, list[Edge]] = {}
    for symbol, edge in pairs:
        calls.setdefault(symbol, []).append(edge)
    rows = [
        row(symbol)
        | {
            "call_lines": sorted({edge.line for edge in edges}),
            "is_guess": all(edge.is_guess for edge in edges),
        }
        for symbol, edges in calls.items()
    ]
    return {"results": sorted(rows, key=lambda r: (r["is_guess"], r["path"], r["line"]))}
