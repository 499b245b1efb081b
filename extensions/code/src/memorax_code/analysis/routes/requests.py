"""List the HTTP requests that a workspace makes.

They are calls such as `fetch`, `axios`, `request(METHOD, URL)`, `NewRequest` and any client's `get`
or `post`. A URL may be a template, a format string, a concatenation or a constant of the same file,
and a client's `baseURL` or `base_url` is put before it.
"""

import re
from collections.abc import Iterator

import attrs

from memorax_code.analysis.routes.declarations import (
    ANY,
    READERS,
    VERBS,
    Endpoint,
    call_pattern,
    declared_in,
    methods_in,
)
from memorax_code.analysis.routes.source import UNKNOWN, Site, Source
from memorax_code.questions import Workspace

_VERB = rf"(?:{VERBS}|{VERBS.title()})(?:ForObject|ForEntity|\w{{0,10}}Async|Form)?"
_METHOD_FIRST = ("request", "open", "NewRequest", "NewRequestWithContext")
_REQUEST = call_pattern(r"\b", f"{_VERB}|fetch|axios|ajax|urlopen|{'|'.join(_METHOD_FIRST)}")
_CLIENT = call_pattern(r"\b", "create|Client|AsyncClient|ClientSession")
_URL = re.compile(
    r"(?:https?://(?:[^/@]*@)?(?P<host>[^/:]*)[^/]*|(?P<base>\{\}))?(?P<path>/[^?#\s]*)"
)
_CLIENT_NAME = re.compile(r"(?i)axios|http|client|api|requests|session|rest|^ky$")
_LOCAL_HOST = re.compile(r"[^.]*|127\.0\.0\.1|0\.0\.0\.0")


@attrs.frozen
class Request:
    method: str
    url: str
    """Its path alone: a host or a query may hold a secret."""
    path: str
    line: int
    is_remote: bool
    """It names a public host, which may be anyone's."""


def requests(workspace: Workspace) -> list[Request]:
    if requests not in workspace.cache:
        bases = {}
        for source in _sources(workspace):
            if re.search(rb"base_?(?:url|URL)", source.content):
                bases[source.path] = dict(_bases(source))
        workspace.cache[requests] = [
            request
            for source in _sources(workspace)
            if bases or re.search(rb"""(?:["'`}:]|%[sv])/""", source.content)
            for request in _requests(workspace, source, bases)
        ]
    found: list[Request] = workspace.cache[requests]
    return found


def _sources(workspace: Workspace) -> Iterator[Source]:
    for path in workspace.graph.files():
        if path.rpartition(".")[2] in READERS:
            yield Source(path, workspace.source(path))


def _bases(source: Source) -> Iterator[tuple[str, str]]:
    for site in source.sites(_CLIENT):
        if base := site.option("base_url|baseURL"):
            yield source.assigned_to(site), source.string(base)


def _requests(
    workspace: Workspace, source: Source, bases: dict[str, dict[str, str]]
) -> Iterator[Request]:
    known: dict[str, str] = {}
    for path in (*workspace.graph.imports(source.path), source.path) if bases else ():
        known |= bases.get(path, {})
    found = [
        (site, request)
        for site in source.sites(_REQUEST)
        if (request := _request(source, site, known.get(site.owner, "")))
    ]
    if found:
        declared = {each.site.node for each in declared_in(source) if isinstance(each, Endpoint)}
        yield from (request for site, request in found if site.node not in declared)


def _request(source: Source, site: Site, base: str) -> Request | None:
    if site.name in _METHOD_FIRST and not site.positional(0).startswith("{"):
        first = site.name.endswith("Context")
        method, address = methods_in(site.positional(first), "")[0], site.positional(first + 1)
    elif verb := re.match(rf"(?i){VERBS}", site.name):
        method, address = verb[0].upper() * bool(site.owner), site.positional(0)
    else:
        given = site.option("method|type" if site.name == "ajax" else "method")
        method, address = methods_in(given, ANY if given else "GET")[0], site.positional(0)
    if not address or address.startswith("{"):
        address = site.option("url")
    url = source.string(address) if method else ""
    if base and url and "://" not in url:
        url = f"{base.rstrip('/')}/{url.lstrip('/')}"
    elif _CLIENT_NAME.search(site.owner or site.name) and re.match(r"[\w-]+/", url):
        url = f"{UNKNOWN}/{url}"
    if not (parts := _URL.match(url)):
        return None
    is_remote = not _LOCAL_HOST.fullmatch(parts["host"] or "")
    return Request(method, (parts["base"] or "") + parts["path"], source.path, site.line, is_remote)
