"""What each address gives: a file of `static/`, or JSON."""

import json
from collections.abc import Callable
from pathlib import Path

import attrs

from memorax import sdk
from memorax_dashboard.api import board, changing, finding, health, memory, review, sessions
from memorax_dashboard.api.asking import Ask

_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_FILES = {p.relative_to(_STATIC).as_posix(): p for p in _STATIC.rglob("*") if p.suffix in _TYPES}
_VIEWS: dict[str, Callable[[Ask], object]] = {
    "api/activity": health.activity,
    "api/board": board.board,
    "api/conflicts": review.conflicts,
    "api/health": health.health,
    "api/links": memory.links,
    "api/memories": finding.memories,
    "api/memory": memory.memory,
    "api/scopes": lambda ask: ask.host.call("scopes"),
    "api/search": finding.search,
    "api/sessions": sessions.sessions,
    "api/stale": review.stale,
    "api/told": sessions.told,
}


def answer(host: sdk.HomeHost, request: sdk.PageRequest) -> sdk.Page | None:
    ask = Ask(host, request.query)
    if request.method == "POST":
        if kind := changing.CHANGES.get(request.path):
            return _json(changing.carry_out(ask, sdk.parse_json(request.body, kind)))
    elif view := _VIEWS.get(request.path):
        return _json(view(ask))
    elif file := _FILES.get(request.path or "index.html"):
        return sdk.Page(body=file.read_bytes(), content_type=_TYPES[file.suffix])
    return None


def _json(value: object) -> sdk.Page:
    body = json.dumps(value, default=lambda part: attrs.asdict(part, recurse=False))
    return sdk.Page(body=body.encode(), content_type="application/json")
