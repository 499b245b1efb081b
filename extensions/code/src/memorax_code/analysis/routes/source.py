"""Find calls in a file by a pattern, and read their arguments from the syntax tree."""

import functools
import re
from collections.abc import Iterator

import attrs
from tree_sitter import Node

from memorax_code import parser

UNKNOWN = "{}"
_LITERAL = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)"""
_PART = re.compile(
    rf"(?P<flag>[a-zA-Z$@]{{0,2}})(?P<text>{_LITERAL})|(?P<code>(?:\(.*?\)|[^+\s])+)"
)
_HOLE = re.compile(r"[$#]\{([^{}]*)\}")
_BARE_HOLE = re.compile(r"\{([^{}]*)\}")
_FORMATTED = re.compile(
    rf"(?:[\w.]*(?:Sprintf|[fF]ormat!?)\(\s*)?r?({_LITERAL})\s*(?:,|%|\.format\()"
)
_KEYWORD = re.compile(r"\s*\w+\s*(?:=|:)(?![=:>])")
_ASSIGNMENT = re.compile(r"(\w+)(?:: *\w+)? *:?= *([^=\n;][^\n;]{0,300})")
_LISTS = ("argument", "token_tree")
_BARE_ANNOTATIONS = ("marker_annotation", "attribute", "user_type")
_MAX_DEPTH = 3


@attrs.frozen
class Site:
    """A call, a decorator or an annotation."""

    owner: str
    name: str
    node: Node
    """Its list of arguments or, for an annotation without one, its name."""

    @property
    def arguments(self) -> list[str]:
        return [text(each) for each in self.node.named_children if "comment" not in each.type]

    def positional(self, index: int) -> str:
        found = [each for each in self.arguments if not _KEYWORD.match(each)]
        return found[index] if index < len(found) else ""

    def option(self, names: str) -> str:
        """Give a keyword argument, or a property of an object among the arguments."""
        value = rf"\[.*?\]|\(.*?\)|\{{.*?\}}|(?:{_LITERAL}|[^,)}}\n])+"
        pattern = rf"""(?s)[(,{{\s]["']?(?:{names})["']?\s*(?:=>|[=:])\s*({value})"""
        found = re.search(pattern, f" {text(self.node)}")
        return found[1].strip() if found else ""

    @property
    def line(self) -> int:
        return self.node.start_point[0] + 1

    @property
    def end_line(self) -> int:
        """A Ruby block follows the arguments, so this is the end of the whole call."""
        return (self.node.parent or self.node).end_point[0] + 1

    def inside(self, *types: str) -> Node:
        """Give the nearest enclosing node of one of the types, or the file's."""
        node = self.node.parent or self.node
        while node.parent and node.type not in types:
            node = node.parent
        return node


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.content = path, content

    @functools.cached_property
    def _root(self) -> Node:
        return parser.parse(self.path, self.content).root_node

    @functools.cached_property
    def text(self) -> str:
        return self.content.decode(errors="replace")

    @functools.cached_property
    def _constants(self) -> dict[str, str]:
        values: dict[str, str] = {}
        for name, value in _ASSIGNMENT.findall(self.text):
            values[name] = value if values.get(name, value) == value else ""
        return values

    def sites(self, pattern: re.Pattern[bytes]) -> Iterator[Site]:
        """The pattern's group is the name, and it ends where the list of arguments starts."""
        for found in pattern.finditer(self.content):
            node = self._root.descendant_for_byte_range(found.end(), found.end() + 1)
            name = self._root.descendant_for_byte_range(*found.span(1))
            is_bare = self.content[found.end() : found.end() + 1] != b"("
            if is_bare and name and name.parent and name.parent.type in _BARE_ANNOTATIONS:
                yield Site("", found[1].decode(), name)
                continue
            while node and node.start_byte == found.end():
                if any(kind in node.type for kind in _LISTS):
                    before = self.content[max(found.start() - 80, 0) : found.end(1) - len(found[1])]
                    owner = re.search(rb"(\w+)(?:\(\))?\s*(?:\.|::)$", before)
                    yield Site(owner[1].decode() if owner else "", found[1].decode(), node)
                    break
                node = node.parent

    def assigned_to(self, site: Site) -> str:
        call = site.node.parent or site.node
        before = self.content[max(call.start_byte - 80, 0) : call.start_byte]
        found = re.search(rb"(\w+)(?:: *[\w.]+)? *:?= *(?:new +)?$", before)
        found = found or re.match(rb" as (\w+)", self.content[call.end_byte : call.end_byte + 80])
        return found[1].decode() if found else ""

    def string(self, expression: str, depth: int = 0) -> str:
        """Give what an expression says, with `{}` for each part that cannot be known."""

        def constant(name: str) -> str:
            value = self._constants.get(re.sub(r"^(self|this)\.", "", name), "")
            known = self.string(value, depth + 1) if value and depth < _MAX_DEPTH else ""
            return known if "/" in known else UNKNOWN

        if formatted := _FORMATTED.match(expression):
            return re.sub(r"%(\(\w+\))?[sdv]|\{\w*\}", UNKNOWN, formatted[1][1:-1])
        parts = []
        for part in _PART.finditer(expression):
            if part["code"]:
                if part["code"].startswith(("#", "//")):
                    break
                parts.append(constant(part["code"]))
            else:
                hole = _BARE_HOLE if {"f", "$"} & set(part["flag"]) else _HOLE
                parts.append(hole.sub(lambda found: constant(found[1]), part["text"][1:-1]))
        return re.sub(r"(\{\})+", UNKNOWN, "".join(parts))
