"""Match HTTP requests to endpoints, in this repository and the other indexed ones.

A request goes to the endpoint of its method with the most fixed parts in common. The match is a
guess if only the end of the endpoint's URL fits, if several fit equally, if the request names a
public host, or if a test asks another package that it does not import. `applications.py` says which
endpoints of its own repository a request may reach.
"""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import attrs

from memorax_code.analysis.roles import is_test_file
from memorax_code.analysis.routes.applications import Applications
from memorax_code.analysis.routes.declarations import ANY
from memorax_code.analysis.routes.endpoints import Route, endpoints
from memorax_code.analysis.routes.requests import Request, requests
from memorax_code.analysis.routes.source import UNKNOWN
from memorax_code.questions import Workspace

_PARAMETER = re.compile(r"^[:*]|[{<]")
_REST = re.compile(r"^\*|^\{\*|<path:|:path\}|\.\.\.\}")


@attrs.frozen(eq=False)
class _Target:
    workspace: Workspace
    route: Route
    segments: list[str | None]
    """None for a parameter."""
    takes_rest: bool

    @classmethod
    def of(cls, workspace: Workspace, route: Route) -> "_Target":
        parts = _split(route.url)
        segments = [None if _PARAMETER.search(part) else part for part in parts]
        return cls(workspace, route, segments, bool(parts and _REST.search(parts[-1])))


class _Rank(NamedTuple):
    """How well an endpoint suits a request. The first field that differs decides."""

    is_likely: bool
    is_whole: bool
    fixed_parts: int
    is_home: bool
    is_near: bool
    is_imported: bool


def _split(url: str) -> list[str]:
    return [part for part in url.lower().split("/") if part]


def _fit(target: _Target, asked: list[str], has_base: bool) -> tuple[bool, int] | None:
    """Give whether all of the URL fits, and how many of its fixed parts do."""
    offered = target.segments
    if target.takes_rest:
        asked = asked[: len(offered)]
    is_whole = len(asked) == len(offered)
    # A base URL, or a proxy, may stand for the start of the endpoint's URL.
    if len(asked) > len(offered):
        return None
    pairs = list(zip(offered[len(offered) - len(asked) :], asked, strict=True))
    if any(part not in (None, other, other.removesuffix(UNKNOWN)) for part, other in pairs):
        return None
    fixed = sum(part is not None for part, _ in pairs)
    if not is_whole and (not pairs or pairs[0][0] is None):
        return None
    return (is_whole, fixed) if fixed or not (offered or has_base) else None


def _reached(
    request: Request, home: Workspace, applications: Applications, by_word: dict[str, list[_Target]]
) -> tuple[list[_Target], bool]:
    asked, has_base = _split(request.url.removeprefix(UNKNOWN)), request.url.startswith(UNKNOWN)
    words = [part.removesuffix(UNKNOWN) for part in asked] or [""]
    in_test = is_test_file(request.path)

    def fit_of(target: _Target) -> tuple[bool, int] | None:
        method = target.route.method
        takes_method = ANY in (request.method, method) or request.method == method
        return _fit(target, asked, has_base) if takes_method else None

    def rank(target: _Target, fit: tuple[bool, int]) -> _Rank:
        is_home = target.workspace is home
        is_imported = is_home and applications.imports(request, target.route)
        is_near = is_imported or (is_home and applications.share_a_package(request, target.route))
        return _Rank(is_near or not in_test, *fit, is_home, is_near, is_imported)

    ranks = {
        target: rank(target, fit)
        for word in words
        for target in by_word.get(word, ())
        if (fit := fit_of(target))
        # A test's client talks to the application under test.
        if (
            applications.may_ask(request, target.route) if target.workspace is home else not in_test
        )
    }
    if not ranks:
        return [], False
    best = max(ranks.values())
    own = (fit_of(_Target.of(home, route)) for route in applications.own_routes(request))
    if any(fit and fit >= (best.is_whole, best.fixed_parts) for fit in own):
        return [], False
    reached = [target for target, each in ranks.items() if each == best]
    is_sure = best.is_likely and best.is_whole and len(reached) == 1
    return reached, request.is_remote or not is_sure


def routes(workspace: Workspace, containing: str = "") -> dict[str, Any]:
    spaces = [workspace, *workspace.others()]
    targets = [_Target.of(space, route) for space in spaces for route in endpoints(space)]
    by_word = defaultdict(list)
    for target in targets:
        by_word[next(filter(None, reversed(target.segments)), "")].append(target)
    callers, unmatched = defaultdict(list), []
    for space in spaces:
        applications = Applications(space)
        for request in requests(space):
            reached, is_guess = _reached(request, space, applications, by_word)
            for target in reached:
                if workspace in (space, target.workspace):
                    callers[target].append({**_row(space, request), "is_guess": is_guess})
            is_ours = space is workspace and not is_test_file(request.path)
            if is_ours and not (reached or request.is_remote) and containing in request.url:
                unmatched.append(_row(space, request))
    return {
        "repository": str(workspace.root),
        "results": [
            {
                **attrs.asdict(target.route),
                "repository": str(target.workspace.root),
                "callers": callers[target],
            }
            for target in targets
            if (target.workspace is workspace or callers[target]) and containing in target.route.url
        ],
        "unmatched": unmatched,
    }


def _row(workspace: Workspace, request: Request) -> dict[str, Any]:
    caller = workspace.graph.at(request.path, request.line)
    return {
        "method": request.method,
        "url": request.url,
        "path": request.path,
        "line": request.line,
        "caller": caller.qualified_name if caller else "",
        "repository": str(workspace.root),
    }
