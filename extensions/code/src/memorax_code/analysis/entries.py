"""List the entry points: commands, mains, HTTP routes, and the first file of a library.

A command is a program that a manifest declares, or a function decorated as click's and typer's are.
A main is a function of that name, a `__main__.py`, or Python's `if __name__ == "__main__"`.
Tests have none, and those of examples come last.
"""

import posixpath
import re
from collections.abc import Iterator

import attrs

from memorax_code.analysis import manifests
from memorax_code.analysis.roles import example_of, is_test, is_test_file, owner_name, top_level
from memorax_code.analysis.routes.endpoints import Route, endpoints
from memorax_code.facts import CALLABLE_KINDS, Symbol
from memorax_code.graph import Graph
from memorax_code.questions import Workspace

_KINDS = ("command", "library", "main", "route")
_COMMAND = re.compile(rb"""(?m)^[ \t]*@(?:\w+\.)*command\b(?:\(\s*(?:name=)?["']([\w:. -]+))?""")
_MAIN_GUARD = re.compile(rb"""(?m)^if __name__ == ["']__main__["']""")


@attrs.frozen
class Entry:
    kind: str
    name: str
    path: str
    line: int
    start: Symbol | None
    """The code that it runs, if that was found."""
    lines: range | None = None
    """The part of `start` that it runs, for code without a name of its own."""


def entry_points(workspace: Workspace) -> list[Entry]:
    found = list(_declared(workspace))
    if entry_points not in workspace.cache:
        workspace.cache[entry_points] = [
            *_in_code(workspace),
            *(_route(workspace.graph, route) for route in endpoints(workspace)),
        ]
    # A main or a decorated command that a manifest names is listed once, under that name.
    named = {each.start for each in found if each.kind == "command"}
    found += [e for e in workspace.cache[entry_points] if e.kind == "route" or e.start not in named]
    return sorted(
        dict.fromkeys(found), key=lambda each: (example_of(each.path), _KINDS.index(each.kind))
    )


def _declared(workspace: Workspace) -> Iterator[Entry]:
    graph, files = workspace.graph, workspace.graph.files()
    for manifest in (each for each in manifests.manifests(workspace) if not is_test_file(each)):
        folder = next(manifests.folders_above(manifest))
        for program in manifests.programs(workspace, manifest):
            kind = "library" if program.is_library else "command"
            # A module is named from a source root, such as `src/`; a file, from the manifest.
            is_module = program.files[0].endswith((".py", ".java"))
            paths = [
                path
                for file in program.files
                for path in sorted((p for p in files if p.endswith(file)), key=len)
                if path == folder + file
                or (is_module and path.startswith(folder) and path.endswith(f"/{file}"))
            ]
            if paths:
                function = _defined(graph, paths[0], program.function)
                start = function or top_level(graph, paths[0])
                yield Entry(kind, program.name, start.path, start.line, start)
            elif kind == "command" and not manifest.endswith(("Cargo.toml", "go.mod")):
                yield Entry(kind, program.name, manifest, 1, None)


def _defined(graph: Graph, path: str, name: str) -> Symbol | None:
    """Give what a file defines or imports under a name."""
    for each in (path, *graph.imports(path)) if name else ():
        found = [s for s in graph.in_file(each) if f".{s.qualified_name}".endswith(f".{name}")]
        if found:
            return min(found, key=lambda symbol: len(symbol.qualified_name))
    return None


def _in_code(workspace: Workspace) -> Iterator[Entry]:
    graph = workspace.graph
    for path in (each for each in graph.files() if not is_test_file(each)):
        if path.endswith(".py"):
            yield from _in_python(workspace, path)
            continue
        has_static_main = path.endswith((".java", ".kt", ".cs"))
        for symbol in graph.in_file(path):
            is_main = symbol.name in ("main", "Main") and symbol.kind in CALLABLE_KINDS
            if is_main and (has_static_main or not owner_name(symbol)) and not is_test(symbol):
                yield Entry("main", path, path, symbol.line, symbol)


def _in_python(workspace: Workspace, path: str) -> Iterator[Entry]:
    graph, source = workspace.graph, workspace.source(path)
    module = top_level(graph, path)
    if posixpath.basename(path) == "__main__.py":
        yield Entry("main", path, path, 1, module)
    elif guard := _MAIN_GUARD.search(source):
        line = source.count(b"\n", 0, guard.start()) + 1
        yield Entry("main", path, path, line, module, range(line, module.end_line + 1))
    for found in _COMMAND.finditer(source):
        line = source.count(b"\n", 0, found.start()) + 1
        following = (s for s in graph.in_file(path) if s.line > line)
        symbol, holder = min(following, key=lambda s: s.line, default=None), graph.at(path, line)
        # One in a doc string is in a symbol that ends before the next begins, or is undecorated.
        if symbol and symbol.is_decorated and (not holder or holder.end_line >= symbol.line):
            name = found[1].decode() if found[1] else symbol.name.replace("_", "-")
            yield Entry("command", name, path, symbol.line, symbol)


def _route(graph: Graph, route: Route) -> Entry:
    name = f"{route.method} {route.url}"
    if route.handler:
        return Entry("route", name, route.path, route.line, _handler(graph, route))
    around = graph.at(route.path, route.line) or top_level(graph, route.path)
    lines = range(route.line, route.end_line + 1)
    return Entry("route", name, route.path, route.line, around, lines)


def _handler(graph: Graph, route: Route) -> Symbol | None:
    *qualifiers, name = re.split(r"[.:#/]+", route.handler)
    hint = qualifiers[-1].replace("_", "").lower() if qualifiers else ""
    suffix, imported = posixpath.splitext(route.path)[1], graph.imports(route.path)

    def fit(symbol: Symbol) -> tuple[bool, ...]:
        is_here = symbol.path == route.path
        return (
            is_here and symbol.qualified_name == route.handler,
            bool(hint) and hint in f"{symbol.path} {owner_name(symbol)}".replace("_", "").lower(),
            is_here,
            symbol.path in imported,
            posixpath.dirname(symbol.path) == posixpath.dirname(route.path),
        )

    fits = {
        symbol: fit(symbol)
        for symbol in graph.named(name)
        if not is_test(symbol) and (symbol.path.endswith(suffix) or symbol.path in imported)
    }
    best = [s for s, each in fits.items() if any(each) and each == max(fits.values())]
    if len({(symbol.path, symbol.qualified_name) for symbol in best}) != 1:
        return None
    return min(best, key=lambda symbol: (symbol.line < route.line, symbol.line))
