"""Find where a name occurs in a file, and in what role. Grammars name their nodes alike enough."""

import enum
import functools
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from tree_sitter import Node, Tree

from memorax_code.facts import UNKNOWN
from memorax_code.parser import parse
from memorax_code.parser.chains import expression_chain

_ACCESS = frozenset({".", "?.", "&.", "::", "->", "optional_chain"})
_IMPORT = re.compile(r"import|export_specifier|use_(?:declaration|list|as_clause)|using_directive")
_PATH = re.compile(r"dotted_name|scoped_identifier|qualified_name")
# What only labels something: the key of a pair, the name of an argument or of a parameter.
_LABELS = frozenset({"property_identifier", "field_identifier", "statement_identifier"})
_LABELLED = re.compile(r"argument$|parameter|_declaration$|_signature$|_spec$|declarator$|variant$")
_QUOTED = re.compile(rb"""["'`](?:[\w.]+[.:#])?\Z""")
_LONGEST_PATH = 200


class Role(enum.Enum):
    CALL = "is called"
    VALUE = "stands for a value or a type"
    PART = "is taken out of an object by a pattern"
    IMPORT = "is in an import or an export list"
    TEXT = "is all of a string or a symbol, or ends a dotted one, as reflection would have it"


class Occurrence(NamedTuple):
    offset: int
    line: int
    role: Role
    receiver: str = ""


def occurrences(path: str, source: bytes, name: str, known: Container[int]) -> Iterator[Occurrence]:
    """Leave out comments, prose, labels, and the offsets that are known."""
    line, counted = 1, 0
    for found in re.finditer(re.escape(name.encode()) + rb"(?![\w$])", source):
        start, end = found.span()
        if start in known or source[start - 1 : start].isalnum():
            continue
        node = _tree(path, source).root_node.descendant_for_byte_range(start, end)
        if not node:
            continue
        is_code = "string" in node.type and _is_code(path, node, source, start, end)
        if role := (Role.VALUE, "") if is_code else _role(node, source, start, end):
            line, counted = line + source.count(b"\n", counted, start), start
            yield Occurrence(start, line, *role)


@functools.lru_cache(maxsize=16)
def _tree(path: str, source: bytes) -> Tree:
    return parse(path, source)


def _is_code(path: str, text: Node, source: bytes, start: int, end: int) -> bool:
    """Whether a name in a string is code: in a template, a format or a quoted annotation."""
    before = source[start - 1 : start]
    if path.endswith((".kt", ".kts")):
        return before == b"$"
    if path.endswith(".rs"):
        return before == b"{" and source[end : end + 1] in b"}:"
    holder = text.parent and text.parent.parent
    return path.endswith(".py") and before not in b"._" and bool(holder and holder.type == "type")


def _role(node: Node, source: bytes, start: int, end: int) -> tuple[Role, str] | None:
    kind, parent = node.type, node.parent
    if not parent or "comment" in kind:
        return None
    if kind == "preproc_arg":
        # A macro's body is not parsed.
        return None if source[start - 1 : start] == b"_" else (Role.TEXT, "")
    if kind == "simple_symbol" and node.start_byte == start - 1:
        # Ruby names a method of `self` by a symbol, and one of each element by `&:name`.
        return Role.VALUE, UNKNOWN if parent.type == "block_argument" else "self"
    if "string" in kind:
        is_whole = source[end : end + 1] in b"\"'`"
        is_name = is_whole and _QUOTED.search(source, max(start - _LONGEST_PATH, 0), start)
        holder = parent.parent or parent
        return (Role.TEXT, "") if is_name and not _IMPORT.search(holder.type) else None
    if node.byte_range != (start, end) or not ("identifier" in kind or kind == "constant"):
        return None
    holder = parent
    while _PATH.fullmatch(holder.type) and holder.parent:
        holder = holder.parent
    if _IMPORT.search(holder.type):
        return Role.IMPORT, ""
    if (before := node.prev_sibling) and before.type in _ACCESS:
        first = before.prev_sibling if parent.type == "token_tree" else parent
        receiver = source[(first or parent).start_byte : before.start_byte].strip()
        return Role.VALUE, expression_chain(receiver) if receiver else ""
    if kind == "shorthand_property_identifier_pattern":
        return Role.PART, ""
    if parent.type == "pair_pattern" and kind in _LABELS:
        holder = (parent.parent and parent.parent.parent) or parent
        value = holder.child_by_field_name("value")
        return Role.VALUE, expression_chain(value.text or b"") if value else UNKNOWN
    is_label = _LABELLED.search(parent.type) and parent.child_by_field_name("name") == node
    is_prototype = parent.type == "function_declarator"
    return None if kind in _LABELS or is_label or is_prototype else (Role.VALUE, "")
