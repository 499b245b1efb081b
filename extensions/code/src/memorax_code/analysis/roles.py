"""Recognise tests, examples and constructors by their names."""

import functools
import re

from memorax_code.facts import Symbol
from memorax_code.graph import Graph

_CONSTRUCTORS = frozenset({"__init__", "__new__", "constructor", "initialize"})
_TEST_FILE = re.compile(
    r"(^|/)(tests|__tests__|specs?|testdata|e2e|[\w.]+\.Tests?)/|(^|src/)test/"
    r"|(^|/)(test_[^/]*|tests|conftest)\.\w+$|[._](test|spec)\.\w+$|[a-z]Tests?\.(java|cs|kt)$"
)
# Below a source root, `example` is a package's name, as in `com/example/shop`.
_EXAMPLE = re.compile(
    r"(?:(?!(?:src|java|kotlin|com|org)/)[^/]+/)*?"
    r"(?:_?examples?|samples|demos|benchmarks|docs|docs_src)/(?:[^/]+/)?"
)


@functools.lru_cache(maxsize=65536)
def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def is_test(symbol: Symbol) -> bool:
    """Whether it is test code. Rust keeps that in a module beside the code under test."""
    return is_test_file(symbol.path) or symbol.qualified_name.startswith("tests.")


def example_of(path: str) -> str:
    """Give the folder of the example or benchmark that a file belongs to, if there is one."""
    found = _EXAMPLE.match(path)
    return found[0] if found else ""


def top_level(graph: Graph, path: str) -> Symbol:
    """Give the caller of the calls outside any definition."""
    return Symbol(path.rpartition("/")[2], path, "module", path, 1, graph.facts(path).line_count)


def is_test_case(symbol: Symbol) -> bool:
    """Whether a test runner starts here, unlike at a function that tests share."""
    if not is_test(symbol):
        return False
    # Tests that are anonymous functions, as in Jest and RSpec, count as their file.
    is_marked = symbol.is_decorated and not symbol.path.endswith(".py")
    return symbol.kind == "module" or is_marked or symbol.name.lower().startswith("test")


def owner_name(symbol: Symbol) -> str:
    return symbol.qualified_name.removesuffix(symbol.name).rstrip(".")


def is_constructor(symbol: Symbol) -> bool:
    type_name = owner_name(symbol).rpartition(".")[2]
    return symbol.kind == "method" and (symbol.name in _CONSTRUCTORS or symbol.name == type_name)
