"""List a workspace's HTTP endpoints, each with its whole URL."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

import attrs

from memorax_code.analysis.roles import is_test_file
from memorax_code.analysis.routes.declarations import (
    READERS,
    WHOLE_FILE,
    Endpoint,
    Mount,
    declared_in,
)
from memorax_code.analysis.routes.source import Site, Source
from memorax_code.facts import CALLABLE_KINDS, Symbol
from memorax_code.questions import Workspace

_MAX_NESTING = 6
_DECORATED = ("decorated_definition", "method_declaration", "attribute_item", "class_body")


@attrs.frozen
class Route:
    method: str
    url: str
    path: str
    line: int
    end_line: int
    handler: str


@attrs.frozen
class _Cover:
    """A mount in the file `path`, and the part of some file that it applies to."""

    path: str
    mount: Mount
    span: range
    router: str


class _Routers:
    def __init__(self, workspace: Workspace) -> None:
        self._graph = workspace.graph
        self._sources: dict[str, Source] = {}
        self._found: dict[str, list[Endpoint | Mount]] = {}
        for path in self._graph.files():
            if path.rpartition(".")[2] in READERS and not is_test_file(path):
                source = Source(path, workspace.source(path))
                if found := list(declared_in(source)):
                    self._sources[path], self._found[path] = source, found
        self._covers: dict[str, list[_Cover]] = defaultdict(list)
        for path, found in self._found.items():
            for mount in (each for each in found if isinstance(each, Mount)):
                for covered, span, router in self._targets(path, mount):
                    self._covers[covered].append(_Cover(path, mount, span, router))

    def _has_router(self, path: str, name: str) -> bool:
        return any(each.site.owner == name for each in self._found[path])

    def _targets(self, path: str, mount: Mount) -> Iterator[tuple[str, range, str]]:
        if not mount.target:
            yield path, mount.span, mount.router
            return
        if mount.target[0] in "'\"":
            module = f"/{mount.target[1:].replace('.', '/')}"
            endings = f"{module}.py", f"{module}/__init__.py"
            yield from ((p, WHOLE_FILE, "") for p in self._found if f"/{p}".endswith(endings))
            return
        words = re.findall(r"[\w-]+", mount.target) or [""]
        if len(words) == 1 and words[0] != mount.site.owner and self._has_router(path, words[0]):
            yield path, WHOLE_FILE, words[0]
        elif makers := list(self._makers(path, mount)):
            yield from makers
        else:
            yield from self._imported(path, words)

    def _makers(self, path: str, mount: Mount) -> Iterator[tuple[str, range, str]]:
        """Give the function that is called for a router."""
        called, caller = re.search(r"(\w+)\(", mount.target), self._graph.at(path, mount.site.line)
        callees = [edge.callee for edge in self._graph.callees(caller)] if caller else []
        for maker in dict.fromkeys([*self._graph.in_file(path), *callees]):
            if called and maker.name == called[1] and maker.path in self._sources:
                lines = self._sources[maker.path].content.splitlines(keepends=True)
                start, end = (sum(map(len, lines[:n])) for n in (maker.line - 1, maker.end_line))
                yield maker.path, range(start, end), ""

    def _imported(self, path: str, words: list[str]) -> Iterator[tuple[str, range, str]]:
        """Give the imported file whose name the target, or else its import, has."""
        name = re.escape(words[0])
        statement = re.search(
            rf"(?m)^.*\b(?:import\b.*\b{name}\b|{name}\b.*\brequire\().*", self._sources[path].text
        )
        line = statement[0] if statement else ""
        if alias := re.search(rf"(\w+) as {name}\b", line):
            words = [alias[1], *words[1:]]
        for known in (words, re.findall(r"[\w-]+", line)[::-1]):
            files = [
                each
                for word in known
                for each in self._graph.imports(path)
                if each in self._found and _module_name(each) == word
            ]
            if files:
                yield files[0], WHOLE_FILE, words[-1] * self._has_router(files[0], words[-1])
                return

    def _prefixes(self, path: str, site: Site, passed: tuple[Mount, ...] = ()) -> list[str]:
        covers = [
            cover
            for cover in self._covers[path]
            if site.node.start_byte in cover.span
            and cover.router in ("", site.owner)
            and not any(cover.mount.site.node == each.site.node for each in passed)
        ]
        if not covers or len(passed) > _MAX_NESTING:
            return [""]
        # Flask alone replaces a router's own prefix with the one that it is mounted with.
        replacing = [
            c for c in covers if c.mount.site.name == "register_blueprint" and c.mount.prefix
        ]
        covers = replacing or covers
        narrowest = min(len(cover.span) for cover in covers)
        return [
            f"{outer}/{cover.mount.prefix}"
            for cover in covers
            if len(cover.span) == narrowest
            for outer in self._prefixes(cover.path, cover.mount.site, (*passed, cover.mount))
        ]

    def _handler(self, path: str, endpoint: Endpoint) -> str:
        if endpoint.handler:
            return endpoint.handler if re.fullmatch(r"[\w.:#/]+", endpoint.handler) else ""
        holder = endpoint.site.inside(*_DECORATED)
        line = endpoint.site.line if holder.type == "class_body" else holder.start_point[0] + 1
        following: list[Symbol] = [
            s for s in self._graph.in_file(path) if s.kind in CALLABLE_KINDS and s.line >= line
        ]
        return min(following, key=lambda s: s.line).qualified_name if following else ""

    def routes(self) -> Iterator[Route]:
        for path, found in self._found.items():
            for endpoint in (each for each in found if isinstance(each, Endpoint)):
                for prefix in self._prefixes(path, endpoint.site):
                    url = f"/{prefix}/{endpoint.url}" if endpoint.url else f"/{prefix}"
                    url, handler = re.sub("/+", "/", url), self._handler(path, endpoint)
                    for method in endpoint.methods:
                        site = endpoint.site
                        yield Route(method, url, path, site.line, site.end_line, handler)


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return (
        file.parent.name if file.stem in ("index", "__init__", "mod") else file.name.split(".")[0]
    )


def endpoints(workspace: Workspace) -> list[Route]:
    if endpoints not in workspace.cache:
        found = dict.fromkeys(_Routers(workspace).routes())
        workspace.cache[endpoints] = sorted(found, key=lambda route: (route.url, route.method))
    routes: list[Route] = workspace.cache[endpoints]
    return routes
