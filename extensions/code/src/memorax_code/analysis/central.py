"""Rank symbols by the number of other files that depend on them.

A file depends on a function that it surely calls. It depends on a type if it builds it, extends it,
calls one of its methods, or names it where it is visible. A class, struct or interface counts
twice, since it says more about a design than a function does. Callers break ties.

Tests are left out, and what examples define comes last.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from memorax_code import languages
from memorax_code.analysis.reach import owner
from memorax_code.analysis.roles import example_of, is_constructor, is_test, is_test_file, top_level
from memorax_code.facts import TYPE_KINDS, FileFacts, Symbol
from memorax_code.graph import Graph
from memorax_code.questions import Workspace, row

_WEIGHTS = {"class": 2, "struct": 2, "interface": 2}
_MAX_REEXPORTS = 4


def central(workspace: Workspace, limit: int = 20, only_types: bool = False) -> dict[str, Any]:
    if central not in workspace.cache:
        workspace.cache[central] = _ranking(workspace)
    rows = workspace.cache[central]
    return {"results": [r for r in rows if not only_types or r["kind"] in TYPE_KINDS][:limit]}


def _ranking(workspace: Workspace) -> list[dict[str, Any]]:
    graph, types = workspace.graph, _Types(workspace.graph)
    files: defaultdict[Symbol, set[str]] = defaultdict(set)
    callers: defaultdict[Symbol, set[Symbol]] = defaultdict(set)
    for path in (each for each in graph.files() if not is_test_file(each)):
        for named in types.named_in(path):
            files[named].add(path)
        for caller in (s for s in (top_level(graph, path), *graph.in_file(path)) if not is_test(s)):
            for base in graph.bases(caller) if caller.kind in TYPE_KINDS else ():
                files[base].add(path)
            for callee in {edge.callee for edge in graph.callees(caller) if not edge.is_guess}:
                holder = owner(workspace, callee) if callee.kind == "method" else None
                for used in {holder, None if holder and is_constructor(callee) else callee}:
                    if used and used != caller:
                        files[used].add(path)
                        callers[used].add(caller)
    counts = {s: len(paths - {s.path}) for s, paths in files.items() if not is_test(s)}
    scores = {s: float(n * _WEIGHTS.get(s.kind, 1)) for s, n in counts.items() if n or callers[s]}
    ranked = sorted(
        scores, key=lambda s: (bool(example_of(s.path)), -scores[s], -len(callers[s]), s.path, s)
    )
    return [
        {**row(s), "score": scores[s], "files": counts[s], "callers": len(callers[s])}
        for s in ranked
    ]


class _Types:
    """Finds the types that a file names, as in a declaration or a cast, which are not calls."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._imports: dict[str, list[str]] = {}
        self._by_name: defaultdict[str, dict[str, Symbol]] = defaultdict(dict)
        for symbol in graph.symbols():
            if symbol.kind in TYPE_KINDS and not is_test(symbol):
                self._by_name[symbol.name].setdefault(symbol.path, symbol)

    def named_in(self, path: str) -> Iterator[Symbol]:
        facts = self._graph.facts(path)
        for name in self._by_name.keys() & self._names(facts):
            defined = self._by_name[name]
            if path not in defined:
                found = self._imported(path, name) or self._visible(facts, name)
                if len(found) == 1:
                    yield defined[found[0]]

    def _names(self, facts: FileFacts) -> set[str]:
        chains = [
            *(each.name for each in facts.imports),
            *(each[2] for each in (*facts.variables, *facts.fields)),
            *(each[1] for each in (*facts.bases, *facts.return_types)),
        ]
        names = {chain.rpartition(".")[2] for chain in chains}
        # Without imports by name, only its words show that a file has a `List<Order>`.
        if languages.by_name()[facts.language].visibility != "file":
            names.update(facts.mentions.split())
        return names

    def _imported(self, path: str, name: str) -> list[str]:
        """Give the defining files that a file imports, also through files that pass the name on."""
        passing = {path}
        for _ in range(_MAX_REEXPORTS):
            for each in passing - self._imports.keys():
                self._imports[each] = self._graph.imports(each)
            reached = {imported for each in passing for imported in self._imports[each]}
            if found := reached & self._by_name[name].keys():
                return list(found)
            passing = {
                each
                for each in reached
                if any(taken.name in (name, "*") for taken in self._graph.facts(each).imports)
            }
        return []

    def _visible(self, facts: FileFacts, name: str) -> list[str]:
        language = languages.by_name()[facts.language]
        if language.visibility == "file" or any(each.name == name for each in facts.imports):
            return []
        found = [
            path
            for path, symbol in self._by_name[name].items()
            if languages.by_name()[self._graph.facts(path).language].family == language.family
            and (language.open_types or symbol.qualified_name == name)
        ]
        near = [p for p in found if posixpath.dirname(p) == posixpath.dirname(facts.path)]
        return near if near or language.visibility == "folder" else found
