"""Nest captured definitions into scopes and symbols."""

from bisect import bisect_left

from tree_sitter import Node

from memorax_code.facts import CALLABLE_KINDS, TYPE_KINDS, Scope, Symbol
from memorax_code.languages.language import Language
from memorax_code.parser.chains import type_chain

Captures = dict[str, list[Node]]

_LONGEST_SIGNATURE = 240
_DEFINITION = "definition."


class Definitions:
    def __init__(self, path: str, source: bytes, language: Language) -> None:
        self._path = path
        self._source = source
        self._language = language
        # By start and negated end, which sorts a scope before those in it.
        self._found: dict[tuple[int, int], tuple[Node, str, Captures]] = {}
        self._unnamed: list[Node] = []
        self._branches: list[int] = []
        self._decorated: set[int] = set()
        self._exported: set[int] = set()

    def add(self, captures: Captures) -> None:
        for capture, nodes in captures.items():
            node = nodes[0]
            if capture == "branch":
                self._branches.append(node.start_byte)
            elif capture == "decorated":
                self._decorated.add(node.id)
            elif capture == "exported":
                self._exported.add(node.id)
            elif capture in ("scope", "extension"):
                self._found.setdefault((node.start_byte, -node.end_byte), (node, "", captures))
            elif capture == "scope.unnamed":
                self._unnamed.append(node)
            elif capture.startswith(_DEFINITION) and "name" in captures:
                span, kind = (node.start_byte, -node.end_byte), capture.removeprefix(_DEFINITION)
                if earlier := self._found.get(span):
                    # A constant whose value is a function, say, is that function.
                    kind = kind if earlier[1] in ("", "constant") else earlier[1]
                    self._found[span] = node, kind, earlier[2] | captures
                else:
                    self._found[span] = node, kind, captures

    def nest(self) -> tuple[list[Symbol], list[Scope]]:
        self._branches.sort()
        # A function is a scope of its own, unless a definition around it gives it a name.
        bodies = {each["body"][0] for _, _, each in self._found.values() if "body" in each}
        for node in self._unnamed:
            if node.child_by_field_name("body") not in bodies:
                self._found.setdefault((node.start_byte, -node.end_byte), (node, "", {}))
        symbols: list[Symbol] = []
        scopes = [Scope(0, len(self._source) + 1, -1, -1)]
        # Each open scope, the prefix of the names in it, and whether its functions are methods.
        enclosing = [(0, "", False)]
        for span in sorted(self._found):
            node, kind, captures = self._found[span]
            start, end = span[0], -span[1]
            while scopes[enclosing[-1][0]].end <= start:
                enclosing.pop()
            parent, prefix, in_type = enclosing[-1]
            owner = ""
            if "owner" in captures:
                owner = type_chain(captures["owner"][0].text or b"", frozenset())
                prefix = f"{prefix}{owner}." if owner else prefix
            if not kind:
                enclosing.append((len(scopes), prefix, bool(owner)))
                scopes.append(Scope(start, end, parent, -1, owner))
                continue
            if kind == "function" and (in_type or owner):
                kind = "method"
            symbol = self._symbol(node, kind, prefix, captures)
            arity = captures["parameters"][0].named_child_count if "parameters" in captures else -1
            enclosing.append((len(scopes), f"{symbol.qualified_name}.", kind in TYPE_KINDS))
            scopes.append(Scope(start, end, parent, len(symbols), owner, arity))
            symbols.append(symbol)
        return symbols, scopes

    def _symbol(self, node: Node, kind: str, prefix: str, captures: Captures) -> Symbol:
        start, end = node.byte_range
        name_node = captures["name"][0]
        name_start, name_end = name_node.byte_range
        name = self._one_line(name_start, name_end)
        body = captures["body"][0] if "body" in captures else node.child_by_field_name("body")
        header_end = body.start_byte if body else self._source.find(b"\n", name_end, end)
        signature = self._one_line(start, end if header_end < 0 else header_end).rstrip(" :{;")
        complexity = 0
        if kind in CALLABLE_KINDS:
            complexity = 1 + bisect_left(self._branches, end) - bisect_left(self._branches, start)
        line = name_node.start_point[0] + 1
        end_row, end_column = node.end_point
        marks = (node.id, name_node.id)
        return Symbol(
            name,
            prefix + name,
            kind,
            self._path,
            line,
            max(line, end_row + bool(end_column)),
            signature,
            complexity,
            not self._decorated.isdisjoint(marks),
            not self._exported.isdisjoint(marks) or self._language.is_exported(name, signature),
        )

    def _one_line(self, start: int, end: int) -> str:
        text = self._source[start : min(end, start + 4 * _LONGEST_SIGNATURE)]
        return " ".join(text.decode(errors="replace").split())[:_LONGEST_SIGNATURE]
