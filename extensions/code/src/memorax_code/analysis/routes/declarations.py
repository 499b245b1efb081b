"""The patterns by which each web framework declares endpoints and URL prefixes.

- Python: `Blueprint`, `APIRouter`, `include_router`, `register_blueprint`, `include`, `mount` and
  `add_subapp` give prefixes.
- JavaScript and TypeScript: `use` and `@Controller`.
- Go: `Group`, `Route` and `Mount`.
- Java and Kotlin: `@RequestMapping`.
- C#: `[Route]` and `MapGroup`.
- Ruby: `namespace`, `scope` and `resources`.
- Rust: `nest` and `scope`.
"""

import re
import sys
from collections.abc import Callable, Iterator

import attrs
from tree_sitter import Node

from memorax_code.analysis.routes.source import UNKNOWN, Site, Source, text

ANY = "ANY"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
VERBS = "|".join(METHODS).lower()
WHOLE_FILE = range(sys.maxsize)
_CAPITAL_VERBS = VERBS.title()
_METHOD = re.compile(rf"(?i)(?:\b|(?<=Method))({VERBS})\b")
_MEMBERS = ("method_declaration", "method_definition", "class_body", "declaration_list")
_CLASSES = ("class_declaration", "export_statement", "interface_declaration")
_BLOCKS = ("block", "statement_block")
_RAILS_ACTIONS = (
    ("index", "GET", ""),
    ("create", "POST", ""),
    ("new", "GET", "/new"),
    ("show", "GET", "{item}"),
    ("edit", "GET", "{item}/edit"),
    ("update", "PATCH", "{item}"),
    ("update", "PUT", "{item}"),
    ("destroy", "DELETE", "{item}"),
)


@attrs.frozen
class Endpoint:
    site: Site
    methods: tuple[str, ...]
    url: str
    handler: str = ""
    """As it is written. Empty for the definition that the site decorates."""


@attrs.frozen(eq=False)
class Mount:
    """A prefix for the endpoints in a span, or for those of a router that `target` names."""

    site: Site
    prefix: str
    span: range = WHOLE_FILE
    router: str = ""
    """Only for the endpoints of this variable."""
    target: str = ""


Reader = Callable[[Source, Site], Iterator[Endpoint | Mount]]


def methods_in(code: str, default: str = ANY) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.upper() for name in _METHOD.findall(code))) or (default,)


def _span(node: Node | None) -> range:
    return range(node.start_byte, node.end_byte) if node else range(0)


def _last(site: Site) -> str:
    return "".join(site.arguments[-1:])


def _decorator(source: Source, site: Site) -> Iterator[Endpoint]:
    """Flask, FastAPI, aiohttp, Sinatra, NestJS, actix."""
    url = source.string(site.positional(0) or site.option("path|rule"))
    if site.name in ("route", "api_route"):
        yield Endpoint(site, methods_in(site.option("methods"), "GET"), url)
    elif not url or url.startswith("/") or site.name[0].isupper():
        yield Endpoint(site, methods_in(site.name), url)


def _django(source: Source, site: Site) -> Iterator[Endpoint | Mount]:
    url, view = source.string(site.positional(0)), site.positional(1)
    if b"urlpatterns" not in source.content or not view or url == UNKNOWN:
        return
    if site.name != "path":
        url = re.sub(r"\(\?P(<\w+>)(?:[^()]|\([^()]*\))*\)", r"\1", url)
        url = re.sub(r"^\^|\$$|\\|(?<=/)\?", "", re.sub(r"\([^()]*\)", "<arg>", url))
    if re.match(r"include\(\s*\(?\s*\[", view):
        yield Mount(site, url, _span(site.node))
    elif included := re.match(r"""include\(\s*\(?\s*(["']?[\w.]+)""", view):
        local = re.search(rb"(?ms)^%s = \[.*?\]$" % re.escape(included[1]).encode(), source.content)
        yield (
            Mount(site, url, range(*local.span()))
            if local
            else Mount(site, url, target=included[1])
        )
    else:
        yield Endpoint(site, (ANY,), url, view.partition(".as_view")[0])


def _registration(source: Source, site: Site) -> Iterator[Endpoint]:
    """aiohttp, Express, net/http, gin, chi, minimal APIs: a URL, then a handler."""
    verb = re.sub(r"^(add_|Map)", "", site.name)
    methods, url = methods_in(verb), source.string(site.positional(0))
    if site.name == "add_route":
        methods, url = methods_in(url), source.string(site.positional(1))
    elif " /" in url:
        methods, url = methods_in(url.split()[0]), url.split()[1]
    is_client = verb.upper() in METHODS and re.search(r"^http$|[cC]lient$", site.owner)
    chained = source.content[site.node.end_byte :][:200].decode(errors="replace")
    if only := re.match(r"\.Methods\(.*?\)", chained):
        methods = methods_in(only[0])
    if site.positional(1) and url[:1] in ("", "/") and not is_client:
        yield Endpoint(site, methods, url, site.arguments[-1])


def is_server(source: Source, owner: str) -> bool:
    made = rf"\b{owner}\b[^=\n]{{0,40}}= *(new +)?(express|\w*\.?Router|[fF]astify|Hono)\b"
    is_usual = re.fullmatch(r"app|server|fastify|routes|\w*[rR]outer", owner)
    return bool(owner and (is_usual or re.search(made, source.text)))


def _express(source: Source, site: Site) -> Iterator[Endpoint | Mount]:
    if not is_server(source, site.owner):
        return
    url = source.string(site.positional(0))
    if site.name == "use":
        yield Mount(site, url if url.startswith("/") else "", target=_last(site))
    elif site.name == "route":
        node = site.node.parent
        while node and (member := node.parent) and member.type == "member_expression":
            yield Endpoint(site, methods_in(text(member.children[-1])), url, UNKNOWN)
            node = member.parent
    else:
        yield from _registration(source, site)


def _group(source: Source, site: Site) -> Iterator[Mount]:
    """A router that is made with a prefix."""
    is_python = source.path.endswith(".py")
    prefix = source.string(site.option("url_prefix|prefix") if is_python else site.positional(0))
    if router := source.assigned_to(site):
        span = range(site.node.end_byte, site.inside(*_BLOCKS).end_byte)
        # Its own prefix comes after the one that it is mounted with.
        yield Mount(attrs.evolve(site, owner=router) if is_python else site, prefix, span, router)


def _inclusion(source: Source, site: Site) -> Iterator[Mount]:
    prefix = source.string(site.option("url_prefix|prefix"))
    yield Mount(site, prefix, target=site.positional(0))


def _nesting(source: Source, site: Site) -> Iterator[Mount]:
    """A prefix, then a router or a function that fills one."""
    prefix, inner = source.string(site.positional(0)), site.positional(1)
    if re.match(r"func\b|Router::", inner):
        yield Mount(site, prefix, _span(site.node))
    elif inner:
        yield Mount(site, prefix, target=inner)


def _annotation(source: Source, site: Site) -> Iterator[Endpoint | Mount]:
    """Spring, ASP.NET and NestJS put a prefix on the class."""
    url = source.string((site.positional(0) or site.option("value|path")).strip("{}[] "))
    holder = site.inside(*_MEMBERS, *_CLASSES)
    if holder.type in _CLASSES:
        name = re.search(r"class (\w+)Controller", text(holder))
        yield Mount(
            site, url.replace("[controller]", name[1].lower() if name else ""), _span(holder)
        )
    elif site.name == "Route":
        yield Endpoint(site, methods_in(" ".join(re.findall(r"\[Http(\w+)", text(holder)))), url)
    elif url or "[Route(" not in text(holder):
        verb = site.name.removeprefix("Http").removesuffix("Mapping")
        yield Endpoint(site, methods_in(f"{verb} {site.option('method')}"), url)


def _rust(source: Source, site: Site) -> Iterator[Endpoint | Mount]:
    url = source.string(site.positional(0))
    if site.name == "scope":
        yield Mount(site, url, _span(site.inside("arguments", "let_declaration", "block")))
    else:
        for verb, handler in re.findall(rf"\b({VERBS}|any)\((?:\)\.to\()?([\w:]*)", _last(site)):
            yield Endpoint(site, methods_in(verb), url, handler or UNKNOWN)


def _rails(source: Source, site: Site) -> Iterator[Endpoint | Mount]:
    first, call = site.positional(0), site.node.parent
    if not (b"routes.draw" in source.content or b"inatra" in source.content) or site.owner:
        return
    name = first[1:] if first.startswith(":") else source.string(first.partition("=>")[0].strip())
    block = call and call.child_by_field_name("block")
    if site.name in ("namespace", "scope"):
        yield Mount(site, name or source.string(site.option("path")), _span(block))
    elif site.name.startswith("resource"):
        item = "/:id" if site.name == "resources" else ""
        only, left_out = site.option("only"), site.option("except")
        for action, method, url in _RAILS_ACTIONS:
            if (
                action in (only or action)
                and action not in left_out
                and (item or action != "index")
            ):
                yield Endpoint(site, (method,), name + url.format(item=item), f"{name}#{action}")
        for each in re.finditer(rb"(?s)collection do.*?\bend\b", (block and block.text) or b""):
            start = _span(block).start
            yield Mount(site, name, range(start + each.start(), start + each.end()))
        yield Mount(site, name + item, _span(block))
    else:
        handler = source.string(site.option("to") or first.partition("=>")[2].strip())
        yield Endpoint(
            site, methods_in(f"{site.name} {site.option('via')}"), name, handler or UNKNOWN
        )


def call_pattern(before: str, names: str) -> re.Pattern[bytes]:
    return re.compile(rf"{before}({names})(?:<[\w\[\]<>, |]*>)?(?=\()".encode())


_SCRIPT = (
    (call_pattern(r"\.", f"{VERBS}|all|use|route"), _express),
    (call_pattern("@", f"{_CAPITAL_VERBS}|All"), _decorator),
    (call_pattern("@", "Controller"), _annotation),
)
READERS: dict[str, tuple[tuple[re.Pattern[bytes], Reader], ...]] = {
    "py": (
        (call_pattern(r"@[\w.]+\.", f"{VERBS}|route|api_route|websocket"), _decorator),
        (call_pattern(r"[\s\[]", "path|re_path|url"), _django),
        (call_pattern(r"web\.", VERBS), _registration),
        (call_pattern(r"\.", f"add_(?:{VERBS}|route)"), _registration),
        (call_pattern("", "APIRouter|Blueprint"), _group),
        (call_pattern(r"\.", "include_router|register_blueprint"), _inclusion),
        (call_pattern(r"\.", "add_subapp|mount"), _nesting),
    ),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"), _SCRIPT),
    "go": (
        (
            call_pattern(r"\.", f"{VERBS.upper()}|{_CAPITAL_VERBS}|Any|Handle(?:Func)?"),
            _registration,
        ),
        (call_pattern(r"\.", "Group"), _group),
        (call_pattern(r"\.", "Route|Mount"), _nesting),
    ),
    **dict.fromkeys(
        ("java", "kt"),
        ((re.compile(rf"@((?:{_CAPITAL_VERBS}|Request)Mapping)\b".encode()), _annotation),),
    ),
    "cs": (
        (re.compile(rf"[\[,] ?(Http(?:{_CAPITAL_VERBS})|Route)\b".encode()), _annotation),
        (call_pattern(r"\.", f"Map(?:{_CAPITAL_VERBS})"), _registration),
        (call_pattern(r"\.", "MapGroup"), _group),
    ),
    "rs": (
        (call_pattern(r"#\[", VERBS), _decorator),
        (call_pattern(r"[.:]", "route|scope"), _rust),
        (call_pattern(r"\.", "nest"), _nesting),
    ),
    "rb": ((re.compile(rf"\b({VERBS}|match|namespace|scope|resources?)\b ?".encode()), _rails),),
}


def declared_in(source: Source) -> Iterator[Endpoint | Mount]:
    for pattern, read in READERS.get(source.path.rpartition(".")[2], ()):
        for site in source.sites(pattern):
            yield from read(source, site)
