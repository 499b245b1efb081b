"""Parse and query source so that an error costs only its declaration, and time stays linear."""

import re
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter
from tree_sitter import Node, Range

from memorax_code.parser.definitions import Captures

Matches = list[tuple[int, Captures]]

_BAND = 400
_TOP_LEVEL = re.compile(rb"(?:\n\r?\n|[};/]\r?\n)(?=[A-Za-z@#/])")


def matches(query: tree_sitter.Query, root: Node) -> Matches:
    """A query's time is quadratic in the depth, so a deep tree is searched band by band."""
    found: Matches = []
    tops = [root]
    for top in tops:
        cursor = tree_sitter.QueryCursor(query)
        if below := _below_band(top):
            cursor.set_max_start_depth(_BAND - 1)
            tops += below
        found += cursor.matches(top)
    return found


def _below_band(top: Node) -> list[Node]:
    level = [top]
    for left in range(_BAND, 0, -1):
        level = [child for node in level if node.descendant_count > left for child in node.children]
        if not level:
            break
    return level


def broken_bytes(root: Node) -> int:
    total, waiting = 0, [root]
    for node in waiting:
        if node.is_error or node.is_missing:
            total += node.end_byte - node.start_byte + 1
        elif node.has_error:
            waiting += node.children
    return total


def recovered(
    grammar: tree_sitter.Language, query: tree_sitter.Query, source: bytes, root: Node
) -> Matches:
    """The matches of a tree with errors or, if that shows more, of its declarations one by one."""
    whole = matches(query, root)
    roots = [
        tree_sitter.Parser(grammar, included_ranges=[part]).parse(source).root_node
        for part in _declarations(source, root)
    ]
    apart = [match for each in roots for match in matches(query, each)]
    gain = _definitions(apart) - _definitions(whole)
    return apart if gain > 0 or (gain == 0 and _is_left_open(root)) else whole


def _declarations(source: bytes, root: Node) -> Iterator[Range]:
    """Split where a line starts at the margin, other than in a string or a comment."""
    starts = [0]
    for found in _TOP_LEVEL.finditer(source):
        node = root.descendant_for_byte_range(found.end() - 1, found.end())
        if not (node and re.search("string|comment|heredoc", node.type)):
            starts.append(found.end())
    row = 0
    for start, end in pairwise([*starts, len(source)]):
        last = row + source.count(b"\n", start, end)
        yield Range((row, 0), (last, end - source.rfind(b"\n", 0, end) - 1), start, end)
        row = last


def _definitions(found: Matches) -> int:
    return len({captures["name"][0].start_byte for _, captures in found if "name" in captures})


def _is_left_open(root: Node) -> bool:
    """Whether a block lacks its end, and so has swallowed all that follows."""
    node = root
    while node.child_count:
        node = node.children[-1]
    return node.is_missing and node.type in ("}", "end")
