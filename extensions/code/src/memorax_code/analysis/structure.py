"""Rank symbols by complexity, and group them into communities.

Tests and guessed calls are left out. A community is named by its main folder and the members with
the highest PageRank.
"""

import posixpath
from collections import Counter, defaultdict
from typing import Any

import rustworkx

from memorax_code.analysis.reach import owner
from memorax_code.analysis.roles import is_constructor, is_test
from memorax_code.facts import CALLABLE_KINDS, Symbol
from memorax_code.questions import Workspace, row

_SHOWN_MEMBERS, _NAMING_MEMBERS = 10, 3

_Links = dict[int, Counter[int]]


def most_complex(workspace: Workspace, limit: int = 20) -> dict[str, Any]:
    found = [s for s in workspace.graph.symbols() if s.kind in CALLABLE_KINDS and not is_test(s)]
    found.sort(key=lambda symbol: (-symbol.complexity, symbol.path, symbol.line))
    return {"results": [{**row(s), "complexity": s.complexity} for s in found[:limit]]}


def _node(workspace: Workspace, symbol: Symbol) -> Symbol:
    """A class and its constructor are called as one."""
    return (owner(workspace, symbol) if is_constructor(symbol) else None) or symbol


def _calls(workspace: Workspace) -> "rustworkx.PyDiGraph[Symbol, None]":
    if _calls not in workspace.cache:
        pairs = {
            (_node(workspace, symbol), _node(workspace, edge.callee))
            for symbol in workspace.graph.symbols()
            if not is_test(symbol)
            for edge in workspace.graph.callees(symbol)
            if not (edge.is_guess or is_test(edge.callee))
        }
        pairs = {(caller, callee) for caller, callee in pairs if caller != callee}
        symbols = sorted({s for pair in pairs for s in pair}, key=lambda s: (s.path, s.line, s))
        built = workspace.cache[_calls] = rustworkx.PyDiGraph()
        nodes = dict(zip(symbols, built.add_nodes_from(symbols), strict=True))
        built.add_edges_from_no_data(sorted((nodes[a], nodes[b]) for a, b in pairs))
    calls: rustworkx.PyDiGraph[Symbol, None] = workspace.cache[_calls]
    return calls


def _by_rank(calls: "rustworkx.PyDiGraph[Symbol, None]") -> dict[int, float]:
    # With the usual 0.85, whatever a central function calls outranks it.
    ranks = rustworkx.pagerank(calls, alpha=0.5, tol=1e-10).items()
    scores = {node: round(rank * len(calls), 3) for node, rank in ranks}
    return dict(sorted(scores.items(), key=lambda each: (-each[1], each[0])))


def communities(workspace: Workspace, limit: int = 20) -> dict[str, Any]:
    calls = _calls(workspace)
    labels = _louvain(calls)
    groups = defaultdict(list)
    for node in _by_rank(calls):
        groups[labels[node]].append(calls[node])
    largest = sorted(groups.values(), key=len, reverse=True)
    return {"total": len(largest), "results": [_described(group) for group in largest[:limit]]}


def _described(members: list[Symbol]) -> dict[str, Any]:
    folders = Counter(posixpath.dirname(symbol.path) or "." for symbol in members)
    names = ", ".join(symbol.qualified_name for symbol in members[:_NAMING_MEMBERS])
    return {
        "name": f"{folders.most_common(1)[0][0]}: {names}",
        "size": len(members),
        "files": [path for path, _ in Counter(symbol.path for symbol in members).most_common()],
        "members": [row(symbol) for symbol in members[:_SHOWN_MEMBERS]],
    }


def _louvain(calls: "rustworkx.PyDiGraph[Symbol, None]") -> dict[int, int]:
    """Label the nodes by the Louvain method, which rustworkx lacks, in a fixed order."""
    labels = {node: node for node in calls.node_indices()}
    while True:
        links: _Links = defaultdict(Counter)
        for caller, callee in calls.edge_list():
            links[labels[caller]][labels[callee]] += 1
            links[labels[callee]][labels[caller]] += 1
        merged = _join_neighbours(links)
        if len(set(merged.values())) == len(merged):
            return labels
        labels = {node: merged[label] for node, label in labels.items()}


def _join_neighbours(links: _Links) -> dict[int, int]:
    """Move nodes to a neighbouring group for as long as that raises the modularity."""
    degrees = {node: neighbours.total() for node, neighbours in links.items()}
    total, volumes = sum(degrees.values()), dict(degrees)
    groups = {node: node for node in sorted(links)}
    has_moved = True
    while has_moved:
        has_moved = False
        for node, group in groups.items():
            volumes[group] -= degrees[node]
            shared = {group: 0}
            for other, weight in links[node].items():
                if other != node:
                    shared[groups[other]] = shared.get(groups[other], 0) + weight
            gains = {g: weight * total - volumes[g] * degrees[node] for g, weight in shared.items()}
            groups[node] = best = max(gains, key=gains.__getitem__)
            volumes[best] += degrees[node]
            has_moved |= best != group
    return groups
