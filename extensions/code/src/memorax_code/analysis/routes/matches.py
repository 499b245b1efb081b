"""Match HTTP requests to endpoints, in this repository and the other indexed ones.

A request goes to the endpoint of its method with the most fixed parts in common. The match is a
guess if only the end of the endpoint's URL fits, if several fit equally, or if the request names a
public host.
"""

import re
from collections import defaultdict
from typing import Any

import attrs

from memorax_code.analysis.roles import is_test_file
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
    request: Request, home: Workspace, by_word: dict[str, list[_Target]]
) -> tuple[list[_Target], bool]:
    asked, has_base = _split(request.url.removeprefix(UNKNOWN)), request.url.startswith(UNKNOWN)
    words = [part.removesuffix(UNKNOWN) for part in asked] or [""]
    fits = {
        target: (*fit, target.workspace is home)
        for word in words
        for target in by_word.get(word, ())
        if ANY in (request.method, target.route.method) or request.method == target.route.method
        # A test's client talks to the application under test.
        if target.workspace is home or not is_test_file(request.path)
        if (fit := _fit(target, asked, has_base))
    }
    if not fits:
        return [], False
    best = max(fits.values())
    reached = [target for target, fit in fits.items() if fit == best]
    return reached, request.is_remote or not best[0] or len(reached) > 1


def routes(workspace: Workspace, containing: str = "") -> dict[str, Any]:
    spaces = [workspace, *workspace.others()]
    targets = [_Target.of(space, route) for space in spaces for route in endpoints(space)]
    by_word = defaultdict(list)
    for target in targets:
        by_word[next(filter(None, reversed(target.segments)), "")].append(target)
    callers, unmatched = defaultdict(list), []
    for space in spaces:
        for request in requests(space):
            reached, is_guess = _reached(request, space, by_word)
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
