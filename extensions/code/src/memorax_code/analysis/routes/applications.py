"""Tell which of a repository's applications a request may be meant for.

- An example is closed: it asks and is asked only within its folder, or where it is imported.
- A test that declares endpoints has an application of its own. It asks another only if it imports
  that one, and no endpoint of its own fits.
- Otherwise a request is nearest to the endpoints that it imports, then to those of its package.
"""

from collections.abc import Iterator

from memorax_code.analysis.manifests import folders_above, manifests
from memorax_code.analysis.roles import example_of, is_test_file
from memorax_code.analysis.routes.declarations import Endpoint, declared_in
from memorax_code.analysis.routes.endpoints import Route
from memorax_code.analysis.routes.requests import Request
from memorax_code.analysis.routes.source import Source
from memorax_code.facts import CALLABLE_KINDS
from memorax_code.questions import Workspace


class Applications:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._graph = workspace, workspace.graph
        self._files = set(self._graph.files())
        self._packages = {next(folders_above(each)) for each in manifests(workspace)}
        self._imports: dict[str, list[str]] = {}
        self._loaded: dict[str, set[str]] = {}
        self._declared: dict[str, list[Route]] = {}

    def may_ask(self, request: Request, route: Route) -> bool:
        if example_of(request.path) == example_of(route.path) and not self._own(request.path):
            return True
        # An example's front end may well ask the product's server.
        is_client = not is_test_file(request.path) and not example_of(route.path)
        return is_client or self.imports(request, route)

    def imports(self, request: Request, route: Route) -> bool:
        """Whether the request's file loads the route's, directly or not."""
        if request.path not in self._loaded:
            waiting = self._with_fixtures(request.path)
            loaded = self._loaded[request.path] = set(waiting)
            for path in waiting:
                if path not in self._imports:
                    self._imports[path] = self._graph.imports(path)
                waiting += (new := [each for each in self._imports[path] if each not in loaded])
                loaded.update(new)
        return route.path in self._loaded[request.path]

    def share_a_package(self, request: Request, route: Route) -> bool:
        return self._package(request.path) == self._package(route.path)

    def own_routes(self, request: Request) -> Iterator[Route]:
        """Give the endpoints that a test declares, except in the other tests of its file."""
        for route in self._own(request.path):
            tests = (
                symbol
                for symbol in self._graph.in_file(route.path)
                if symbol.kind in CALLABLE_KINDS and symbol.name.lower().startswith("test")
                if symbol.line <= route.line <= symbol.end_line
            )
            if all(test.line <= request.line <= test.end_line for test in tests):
                yield route

    def _package(self, path: str) -> str:
        return next((each for each in folders_above(path) if each in self._packages), "")

    def _with_fixtures(self, path: str) -> list[str]:
        """pytest loads these without an import."""
        is_pytest = path.endswith(".py") and is_test_file(path)
        fixtures = (f"{folder}conftest.py" for folder in folders_above(path) if is_pytest)
        return [path, *(each for each in fixtures if each in self._files)]

    def _own(self, path: str) -> list[Route]:
        if path not in self._declared:
            source = Source(path, self._workspace.source(path) if is_test_file(path) else b"")
            self._declared[path] = [
                Route(method, each.url, path, each.site.line, each.site.end_line, "")
                for each in declared_in(source)
                if isinstance(each, Endpoint)
                for method in each.methods
            ]
        return self._declared[path]
