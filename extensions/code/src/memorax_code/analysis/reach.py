"""Find the direct and indirect dependents of a symbol.

These links are a guess, and a chain holds at most one:

- a call that the index could only guess;
- a call of a base class's method, which may arrive at the override;
- a method's name on an unknown type, in a file that knows the method's type.
"""

from collections.abc import Iterable, Iterator

import attrs

from memorax_code.analysis.roles import is_constructor, owner_name
from memorax_code.facts import CALLABLE_KINDS, Symbol
from memorax_code.graph import Binding
from memorax_code.questions import Workspace


@attrs.frozen
class Dependent:
    symbol: Symbol
    relation: str
    through: Symbol
    is_guess: bool
    distance: int = 1


def owner(workspace: Workspace, symbol: Symbol) -> Symbol | None:
    name = owner_name(symbol)
    return next((s for s in workspace.graph.in_file(symbol.path) if s.qualified_name == name), None)


def dependents(workspace: Workspace, symbol: Symbol, *, near: bool = True) -> Iterator[Dependent]:
    """`near` is as for `Graph.uses`."""
    graph = workspace.graph
    if symbol.kind == "section" or symbol.qualified_name == symbol.path:
        return
    called = [symbol]
    if is_constructor(symbol) and (built := owner(workspace, symbol)):
        called.append(built)
    for each in called:
        for edge in graph.callers(each):
            yield Dependent(edge.caller, "calls", symbol, edge.is_guess)
    if symbol.kind not in CALLABLE_KINDS:
        for subclass in graph.subclasses(symbol):
            yield Dependent(subclass, "extends", symbol, False)
    elif not is_constructor(symbol):
        # A call of the base's method may well arrive here.
        for base in (*graph.overrides(symbol), *_go_interfaces(workspace, symbol)):
            for edge in graph.callers(base):
                yield Dependent(edge.caller, "calls", symbol, True)
    if not is_constructor(symbol):
        for use in graph.uses(symbol, workspace.source, near=near):
            if use.binding in (Binding.SURE, Binding.GUESS):
                yield Dependent(use.user, "mentions", symbol, use.binding is Binding.GUESS)


def _go_interfaces(workspace: Workspace, method: Symbol) -> Iterator[Symbol]:
    """Give the interface methods that it may implement, which Go does not declare."""
    if method.kind == "method" and method.path.endswith(".go"):
        for other in workspace.graph.named(method.name):
            holder = owner(workspace, other) if other.path.endswith(".go") else None
            if other != method and holder and holder.kind == "interface":
                yield other


def _overriders(workspace: Workspace, method: Symbol) -> Iterator[Dependent]:
    if method.kind == "method" and (overridable := owner(workspace, method)):
        graph, classes = workspace.graph, [overridable]
        for each in classes:
            classes += [subclass for subclass in graph.subclasses(each) if subclass not in classes]
        wanted = {f"{each.qualified_name}.{method.name}:{each.path}" for each in classes[1:]}
        for other in graph.named(method.name):
            if f"{other.qualified_name}:{other.path}" in wanted:
                yield Dependent(other, "overrides", method, False)


def direct(workspace: Workspace, symbol: Symbol, *, near: bool = False) -> list[Dependent]:
    """Give each direct dependent of a changed symbol once, in its surest relation."""
    found: dict[Symbol, Dependent] = {}
    ways = (dependents(workspace, symbol, near=near), _overriders(workspace, symbol))
    for each in sorted((each for way in ways for each in way), key=lambda each: each.is_guess):
        if each.symbol != symbol:
            found.setdefault(each.symbol, each)
    return list(found.values())


def spread(workspace: Workspace, first: Iterable[Dependent], depth: int) -> list[Dependent]:
    """Give each by its shortest sure way or, without one, its shortest way with one guess."""
    reached: dict[tuple[Symbol, bool], Dependent] = {}
    frontier = list(first)
    for distance in range(1, depth + 1):
        arrived = []
        for each in sorted(frontier, key=lambda each: each.is_guess):
            key = each.symbol, each.is_guess
            if key not in reached and (each.symbol, False) not in reached:
                reached[key] = each
                arrived.append(each)
        frontier = [
            attrs.evolve(further, is_guess=each.is_guess or further.is_guess, distance=distance + 1)
            for each in (arrived if distance < depth else ())
            for further in dependents(workspace, each.symbol)
            if not (each.is_guess and further.is_guess)
        ]
    kept = (e for e in reached.values() if not e.is_guess or (e.symbol, False) not in reached)
    return sorted(kept, key=lambda e: (e.distance, e.is_guess, e.symbol.path, e.symbol.line))
