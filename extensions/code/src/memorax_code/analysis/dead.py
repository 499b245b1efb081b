"""Find functions and types that nothing uses.

A symbol is listed if its name occurs nowhere else: not in code, comments, docs, templates or
settings. Tests, entry points, constructors, special methods and decorated symbols are left out. Any
other doubt marks it as less sure.
"""

import re
from collections import Counter
from typing import Any

from memorax_code.analysis import git
from memorax_code.analysis.reach import owner
from memorax_code.analysis.roles import is_constructor, is_test
from memorax_code.facts import CALLABLE_KINDS, Symbol
from memorax_code.questions import Workspace, row

_KINDS = CALLABLE_KINDS | {"class", "struct", "enum", "interface"}
_WORD = re.compile(rb"[\w\x80-\xff]+")
# Entry points, settings, templates and manuals name code too.
_OTHER_FILES = (
    "toml cfg ini json yml yaml xml html erb vue svelte jinja* j2 cshtml razor jsp sh rst"
)
_CALLED_BY_RUNTIME = {
    *("main", "Main", "init", "drop", "fmt", "handler", "lambda_handler", "default"),
    *("toString", "toJSON", "equals", "hashCode", "Dispose", "to_s", "method_missing"),
    *("String", "Error", "ServeHTTP", "MarshalJSON", "UnmarshalJSON", "Len", "Less", "Swap"),
}
_PUBLIC = "other projects may use it"
_SPECIAL = re.compile(r"__$|^pytest_")
_HAS_BASE = re.compile(r"\w\(\s*[\w.]|\b(extends|implements)\b|\s<\s|:\s*\w")


def dead(workspace: Workspace, limit: int = 50) -> dict[str, Any]:
    words = _words(workspace)
    found = []
    for path in workspace.graph.files():
        symbols = [s for s in workspace.graph.in_file(path) if _is_candidate(s)]
        lines = workspace.source(path).split(b"\n") if symbols else []
        for symbol in symbols:
            name = symbol.name.rstrip("?!=").encode()
            if words[name] > 1:
                body = b"\n".join(lines[symbol.line - 1 : symbol.end_line])
                if words[name] > _WORD.findall(body).count(name):
                    continue
            if all(edge.caller == symbol for edge in workspace.graph.callers(symbol)):
                found.append({**row(symbol), "doubt": _doubt(workspace, symbol, words)})
    found.sort(
        key=lambda each: (bool(each["doubt"]), each["doubt"] != _PUBLIC, each["path"], each["line"])
    )
    return {"total": len(found), "results": found[:limit]}


def _is_candidate(symbol: Symbol) -> bool:
    is_special = symbol.name in _CALLED_BY_RUNTIME or _SPECIAL.search(symbol.name)
    return (
        symbol.kind in _KINDS
        and symbol.name.rstrip("?!=").isidentifier()
        and not (is_special or is_constructor(symbol) or symbol.is_decorated or is_test(symbol))
    )


def _words(workspace: Workspace) -> Counter[bytes]:
    if _words not in workspace.cache:
        workspace.cache[_words] = counted = Counter[bytes]()
        for path in workspace.graph.files():
            counted.update(_WORD.findall(workspace.source(path)))
    words: Counter[bytes] = workspace.cache[_words].copy()
    patterns = [f"*.{suffix}" for suffix in _OTHER_FILES.split()]
    search = ("grep", "--no-index", "--exclude-standard", "-Ilz", "-e", ".", "--", *patterns)
    for path in git.fields(git.output_or_nothing(workspace.root, *search)):
        words.update(_WORD.findall(workspace.source(path)))
    return words


def _doubt(workspace: Workspace, symbol: Symbol, words: Counter[bytes]) -> str:
    name, holder = symbol.name, owner(workspace, symbol)
    prefixes = (name[: end + 1] for end in range(2, len(name) - 1) if name[end] == "_")
    if any(prefix.encode() in words for prefix in prefixes):
        return "its name may be put together at run time"
    if symbol.kind == "method" and (not holder or _HAS_BASE.search(holder.signature)):
        return "a base class or an interface may call it"
    if symbol.kind == "class" and _HAS_BASE.search(symbol.signature):
        return "a framework may find it by its base class"
    if holder and holder.kind == "class" and symbol.kind == "class":
        return "a framework may read it from the class around it"
    return _PUBLIC if symbol.is_exported else ""
