"""Route a page's request to a file of `static/` or to a JSON view."""

import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_dashboard.api import (
    board,
    changes,
    guidance,
    health,
    memory,
    review,
    search,
    sessions,
    told,
)
from memorax_dashboard.api.query import Query

_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_FILES = {p.relative_to(_STATIC).as_posix(): p for p in _STATIC.rglob("*") if p.suffix in _TYPES}
_VIEWS: dict[str, Callable[[Query], object]] = {
    "api/activity": health.activity,
    "api/board": board.board,
    "api/conflicts": review.conflicts,
    "api/health": health.health,
    "api/lessons": guidance.lessons,
    "api/links": memory.links,
    "api/memories": search.memories,
    "api/memory": memory.memory,
    "api/personal": guidance.personal,
    "api/scopes": lambda query: {"scopes": query.host.scopes()},
    "api/search": search.search,
    "api/session": sessions.session,
    "api/sessions": sessions.sessions,
    "api/stale": review.stale,
    "api/told": told.told,
}


def answer(host: sdk.HomeHost, request: sdk.PageRequest) -> sdk.Page | None:
    query = Query(host, request.query)
    if request.method == "POST":
        if kind := changes.BY_PATH.get(request.path):
            return _json(sdk.parse_json(request.body, kind).apply(query.project))
        if view := _VIEWS.get(request.path):  # with parameters too long for an address
            return _json(view(Query(host, sdk.parse_json(request.body, dict[str, str]))))
    elif view := _VIEWS.get(request.path):
        return _json(view(query))
    elif file := _FILES.get(request.path or "index.html"):
        return sdk.Page(body=file.read_bytes(), content_type=_TYPES[file.suffix])
    return None


def _json(value: object) -> sdk.Page:
    body = json.dumps(value, default=_plain)
    return sdk.Page(body=body.encode(), content_type="application/json")


def _plain(part: datetime | attrs.AttrsInstance) -> object:
    return part.isoformat() if isinstance(part, datetime) else attrs.asdict(part, recurse=False)
