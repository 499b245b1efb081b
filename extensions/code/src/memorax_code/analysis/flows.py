"""Follow calls from an entry point, and find the entry points that reach a symbol.

Each symbol appears once, by its shortest sure chain or, without one, its shortest with one guess.
A call of a method may arrive at its overrides, which is a guess. A class that handles a route runs
its methods.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from memorax import sdk
from memorax_code.analysis import reach
from memorax_code.analysis.entries import Entry, entry_points
from memorax_code.analysis.roles import is_constructor, is_test, owner_name
from memorax_code.facts import TYPE_KINDS, Symbol
from memorax_code.questions import Workspace, row

_LONGEST_CHAIN, _NAMED_CANDIDATES = 20, 8


class _Step(NamedTuple):
    symbol: Symbol
    caller: Symbol | None
    depth: int
    is_guess: bool


def entries(workspace: Workspace, symbol: str = "", limit: int = 50) -> dict[str, Any]:
    found = entry_points(workspace)
    if not symbol:
        return {"total": len(found), "results": [_row(each) for each in found[:limit]]}
    subject = workspace.symbol(symbol)
    spread = reach.spread(workspace, reach.dependents(workspace, subject), _LONGEST_CHAIN)
    reaching = {each.symbol: each for each in spread}
    rows = []
    for entry in found:
        chains = []
        for first, is_guess in _first_steps(workspace, entry):
            if first == subject or first in reaching:
                chain = [first]
                while chain[-1] != subject and (link := reaching.get(chain[-1])):
                    if link.through in chain:
                        break
                    chain.append(link.through)
                is_unsure = is_guess or (first != subject and reaching[first].is_guess)
                chains.append((is_unsure, len(chain), chain))
        if chains:
            is_guess, _, chain = min(chains)
            rows.append({**_row(entry), "is_guess": is_guess, "chain": [row(s) for s in chain]})
    rows.sort(key=lambda each: each["is_guess"])
    return {"symbol": row(subject), "total": len(rows), "results": rows[:limit]}


def flow(workspace: Workspace, start: str, depth: int = 4, limit: int = 60) -> dict[str, Any]:
    entry = _entry(workspace, start)
    first = [_Step(s, None, 0, is_guess) for s, is_guess in _first_steps(workspace, entry)]
    steps: dict[Symbol, _Step] = {}
    guesses = _walk(workspace, first, steps, depth, takes_guesses=False)
    _walk(workspace, guesses, steps, depth, takes_guesses=True)
    # A cut takes the deepest steps, so that no branch is lost whole.
    kept = sorted(steps.values(), key=lambda step: step.depth)[:limit]
    below = defaultdict(list)
    for step in kept:
        below[step.caller].append(step)

    def rows(caller: Symbol | None) -> Iterator[dict[str, Any]]:
        for step in below[caller]:
            yield {**row(step.symbol), "depth": step.depth, "is_guess": step.is_guess}
            yield from rows(step.symbol)

    return {"entry": _row(entry), "total": len(steps), "results": list(rows(None))}


def _walk(
    workspace: Workspace,
    first: list[_Step],
    steps: dict[Symbol, _Step],
    depth: int,
    *,
    takes_guesses: bool,
) -> list[_Step]:
    """Add to `steps` breadth first, and give the guesses that were not taken."""
    waiting = sorted(first, key=lambda step: step.depth)
    guesses = []
    for step in waiting:
        if step.is_guess and not takes_guesses:
            guesses.append(step)
        elif step.symbol not in steps:
            steps[step.symbol] = step
            waiting += [
                _Step(callee, step.symbol, step.depth + 1, step.is_guess or is_guess)
                for callee, is_guess in (
                    _next(workspace, step.symbol) if step.depth < depth else ()
                )
                if not (step.is_guess and is_guess)
            ]
    return guesses


def _next(workspace: Workspace, symbol: Symbol) -> Iterator[tuple[Symbol, bool]]:
    graph = workspace.graph
    yield from ((edge.callee, edge.is_guess) for edge in graph.callees(symbol))
    if symbol.kind == "method" and not is_constructor(symbol):
        for other in graph.named(symbol.name):
            if not is_test(other) and symbol in graph.overrides(other):
                yield other, True


def _first_steps(workspace: Workspace, entry: Entry) -> list[tuple[Symbol, bool]]:
    graph, start = workspace.graph, entry.start
    if not start:
        return []
    if entry.lines or start.kind == "module":
        edges = (e for e in graph.callees(start) if not entry.lines or e.line in entry.lines)
        # A named function written in the route's own call is its handler.
        inner = (s for s in graph.in_file(start.path) if s.line in (entry.lines or ()))
        handlers = [(s, False) for s in inner if s != start and entry.kind == "route"]
        return [*((edge.callee, edge.is_guess) for edge in edges), *handlers]
    members = graph.in_file(start.path) if start.kind in TYPE_KINDS else []
    methods = [s for s in members if s.kind == "method" and owner_name(s) == start.qualified_name]
    return [(each, False) for each in (start, *methods)]


def _entry(workspace: Workspace, start: str) -> Entry:
    """Give the entry point with a name, URL or PATH:LINE; failing that, start at a symbol."""
    known = entry_points(workspace)
    found = [each for each in known if start in (each.name, f"{each.path}:{each.line}")]
    found = found or [e for e in known if e.kind == "route" and e.name.partition(" ")[2] == start]
    found = [each for each in found if each.kind != "library"] or found
    if len({(each.start, each.lines) for each in found}) > 1:
        places = [f"{each.path}:{each.line} ({each.name})" for each in found[:_NAMED_CANDIDATES]]
        raise sdk.Refusal(f"{start} has {len(found)} matches.", f"name one: {', '.join(places)}.")
    if found:
        return found[0]
    if start.startswith("/") or " /" in start:
        raise sdk.Refusal(f"no route is {start}.", "`memorax code entries` lists them.")
    symbol = workspace.symbol(start)
    return Entry("symbol", symbol.qualified_name, symbol.path, symbol.line, symbol)


def _row(entry: Entry) -> dict[str, Any]:
    is_named = not entry.lines and entry.start and entry.start.kind != "module"
    return {
        "kind": entry.kind,
        "name": entry.name,
        "path": entry.path,
        "line": entry.line,
        "handler": row(entry.start) if entry.start and is_named else None,
    }
