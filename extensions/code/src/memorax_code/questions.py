"""The workspace that a question is asked of, and how it resolves symbols and paths.

A question is `(workspace, **json_arguments) -> dict`.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from memorax import sdk
from memorax_code.facts import Symbol
from memorax_code.graph import Graph

_NAMED_CANDIDATES = 8


def row(symbol: Symbol) -> dict[str, Any]:
    return {
        "name": symbol.name,
        "qualified_name": symbol.qualified_name,
        "kind": symbol.kind,
        "path": symbol.path,
        "line": symbol.line,
    }


@attrs.define(eq=False)
class Workspace:
    """One work tree. Its graph does not change while a question runs."""

    root: Path
    graph: Graph
    others: Callable[[], list["Workspace"]] = list
    """Gives the other indexed repositories that project rules allow."""
    cache: dict[Any, Any] = attrs.field(factory=dict)
    """Emptied whenever the graph changes."""
    folder: Path | None = None
    """Where the question was asked."""

    def source(self, path: str) -> bytes:
        """Give a file as it is now; nothing if it cannot be read."""
        file = self.root / path
        try:
            return file.read_bytes() if file.is_file() and not file.is_symlink() else b""
        except OSError:
            return b""

    def file(self, reference: str) -> str:
        """Give the indexed file for a path from the asker's folder or the root, or for its end."""
        files = set(self.graph.files())
        for base in (self.folder or self.root, self.root):
            path = Path(os.path.realpath(base / reference.replace("\0", "")))
            if path.is_relative_to(self.root):
                name = path.relative_to(self.root).as_posix()
                if name in files:
                    return name
        endings = sorted(file for file in files if file.endswith(f"/{reference}"))
        if len(endings) > 1:
            raise _ambiguous(reference, endings)
        if not endings:
            raise sdk.Refusal(
                f"{reference} is not in the index.",
                "check the path; `memorax code index` lists the files that it skips.",
            )
        return endings[0]

    def named(self, name: str) -> list[Symbol]:
        """Give the symbols for NAME, Class.method, Class::method or module.NAME."""
        if found := self.graph.named(name):
            return list(found)
        # `A#b` is a member, but in `A.#b` the sign belongs to a private name.
        dotted = re.sub(r"::|(?<!\.)#", ".", name.removesuffix("()"))
        namesakes = self.graph.named(dotted.rpartition(".")[2])
        exact = [symbol for symbol in namesakes if symbol.qualified_name == dotted]
        return exact or [
            symbol for symbol in namesakes if _full_name(symbol).endswith(f".{dotted}")
        ]

    def symbol(self, reference: str) -> Symbol:
        """Give the one symbol for a name, PATH:NAME or PATH:LINE, or refuse."""
        path, name = split_reference(reference)
        if path and name.isdecimal():
            if symbol := self.graph.at(self.file(path), int(name[:12])):
                return symbol
            raise sdk.Refusal(f"no symbol is at {reference}.", "see `memorax code outline`.")
        found = self.named(name)
        if path:
            path = self.file(path)
            found = [symbol for symbol in found if symbol.path == path]
            found = [symbol for symbol in found if symbol.qualified_name == name] or found
        found = [symbol for symbol in found if symbol.kind != "section"] or found
        if not found:
            raise sdk.Refusal(
                f"nothing is defined as {reference}.", "`memorax code find` shows similar names."
            )
        if len({(symbol.path, symbol.qualified_name) for symbol in found}) > 1:
            raise _ambiguous(reference, sorted({f"{s.path}:{s.qualified_name}" for s in found}))
        # Of overloads and declarations, the longest is the one with the body.
        return max(found, key=lambda symbol: (symbol.end_line - symbol.line, symbol.line))


def split_reference(reference: str) -> tuple[str, str]:
    """Give the path, which may be empty, and what follows it. `::` belongs to a name."""
    colon = reference.replace("::", "..").rfind(":")
    return reference[: max(colon, 0)], reference[colon + 1 :]


def _full_name(symbol: Symbol) -> str:
    module = symbol.path.rpartition(".")[0].removesuffix("/__init__")
    return f".{module.replace('/', '.')}.{symbol.qualified_name}"


def _ambiguous(reference: str, candidates: list[str]) -> sdk.Refusal:
    more = ", …" if len(candidates) > _NAMED_CANDIDATES else "."
    return sdk.Refusal(
        f"{reference} has {len(candidates)} matches.",
        f"name one: {', '.join(candidates[:_NAMED_CANDIDATES])}{more}",
    )
