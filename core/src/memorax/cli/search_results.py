"""Ask for a search and print its results. People wait, and click or attrs would double the time.

So this alone passes the JSON of `api.search.SearchRequest` and its `Results` by hand.
"""

import json
import os
import sys

from memorax.connection.calls import Json, call
from memorax.connection.wire import backend_port
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.display import plain, survive_any_encoding

DEFAULT_LIMIT, MAX_LIMIT = 10, 1000
_PREVIEW_LINES = 4
_DIM, _YELLOW, _CYAN = 2, 33, 36


def search_plainly(arguments: list[str]) -> bool:
    """Run a search of words, --limit and --json. False leaves all else, and errors, to click."""
    words: list[str] = []
    limit, as_json, rest = str(DEFAULT_LIMIT), False, iter(arguments)
    for word in rest:
        if word == "--":
            words += rest
        elif word == "--json":
            as_json = True
        elif word.partition("=")[0] == "--limit":
            limit = word.partition("=")[2] if "=" in word else next(rest, "")
        elif word.startswith("-"):
            return False
        else:
            words.append(word)
    if not (words and limit.isdecimal() and 0 < int(limit[:9]) <= MAX_LIMIT):
        return False
    survive_any_encoding()
    try:
        port = backend_port(home := Home.find())
        if port:
            search(home, " ".join(words), {"limit": int(limit)}, as_json=as_json)
    except (MemoraxError, OSError):
        return False
    return bool(port)


def search(home: Home, query: str, options: Json, *, as_json: bool) -> None:
    found = call(home, "search", {"cwd": os.getcwd(), "query": query, **options})
    if as_json:
        return print(json.dumps(found), flush=True)
    lines = [line for result in found["results"] for line in _lines(result, options)]
    if lines and not found.get("fits", True):
        lines.insert(0, _styled("Nothing fits well. These are the nearest.\n", _DIM))
    print("\n".join(lines) or "Nothing found in this project's memory.", flush=True)


def _styled(text: str, style: int) -> str:
    shows_colour = sys.stdout.isatty() and os.name == "posix"
    return f"\x1b[{style}m{plain(text)}\x1b[0m" if shows_colour and text else plain(text)


def _lines(result: Json, options: Json) -> list[str]:
    import textwrap
    from datetime import datetime

    day = f"{datetime.fromisoformat(result['created_at']).astimezone():%Y-%m-%d}"
    about = [day, result["client"] or result["kind"], result["path"]]
    if options.get("all_scopes") or result["scope"] == "user":
        about.append(f"in scope {result['scope']}")
    heading = [_styled(result["id"], _CYAN), _styled("  ".join(filter(None, about)), _DIM)]
    heading += (_styled(remark, _YELLOW) for remark in result["remarks"])
    is_whole = "budget" in options
    text = plain(" ".join(result["text"][: None if is_whole else 2000].split()))
    most = None if is_whole else _PREVIEW_LINES
    body = textwrap.wrap(text, _width() - 2, max_lines=most, placeholder=" …")
    if result["signals"]:
        shares = sorted(result["signals"].items(), key=lambda pair: -abs(pair[1]))
        terms = ", ".join(f"{name} {share:+.2f}" for name, share in shares if abs(share) >= 0.005)
        body.append(_styled(f"score {result['score']:.2f}: {terms}", _DIM))
    return ["  ".join(heading), *(f"  {line}" for line in body), ""]


def _width() -> int:
    columns = os.get_terminal_size().columns if sys.stdout.isatty() else 0
    return max(min(columns or 80, 110), 20)
