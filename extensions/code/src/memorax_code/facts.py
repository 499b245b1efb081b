"""The facts of one file: its symbols, calls, imports and scopes.

Offsets count bytes. An expression is a chain of steps joined by dots: `a.b(1).c` is "a.b.().c".

Nothing is resolved, so they hold whatever other files do.
"""

from typing import NamedTuple, Self

import msgspec

VERSION = 3
"""Raise it whenever the same source would give other facts, as after an edit to a query."""

CALLED = "()"
UNKNOWN = "?"
LITERAL = "!"
ELEMENT = "[]"
"""The step from a collection to what it holds. At the end of a type, a collection of that type."""
SLOT = "%"
"""With a position, the variable for a function's parameter, and the step that leads to it."""
REST, RESULT, ALIAS = "%rest", "%result", "%alias"
"""The variables for a function's further parameters and result, and for what a type stands for."""
CONTEXT = "^"
"""Starts a key of `FileFacts.contexts`, with which a chain may begin."""
INLINE = "&"
"""With an offset, the type that is written out there and has a scope of its own."""
TAKES = ">"
"""Starts a function type of a standard library. Its parameters' types follow, between commas."""

CALLABLE_KINDS = frozenset({"function", "method"})
TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "type", "module"})


class Symbol(NamedTuple):
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int
    end_line: int
    signature: str = ""
    complexity: int = 0
    is_decorated: bool = False
    is_exported: bool = False


class Scope(NamedTuple):
    """A definition, an extension of a type, or a nameless block. Scope 0 is the file."""

    start: int
    end: int
    parent: int
    symbol: int
    """An index into `FileFacts.symbols`, or -1."""
    owner: str = ""
    """The type that this belongs to, if it is written outside that type."""
    arity: int = -1


class Import(NamedTuple):
    offset: int
    module: str
    name: str
    """Empty for the module itself, "*" for all that it holds."""
    alias: str


# These are plain tuples because a large project has hundreds of thousands.
Call = tuple[int, int, str, int]
"""Offset, line, receiver (empty if none), number of arguments (-1 if not known)."""
Variable = tuple[int, str, str, str]
"""Offset, name, declared type, value."""
Expression = tuple[int, str]
"""Offset, chain."""


class FileFacts(NamedTuple):
    path: str
    language: str
    has_errors: bool
    line_count: int
    symbols: list[Symbol]
    scopes: list[Scope]
    imports: list[Import]
    calls: dict[str, list[Call]]
    variables: list[Variable]
    fields: list[Variable]
    bases: list[Expression]
    return_types: list[Expression]
    return_values: list[Expression]
    mentions: str
    """The words that occur other than as the name in a definition or a call."""
    exports: dict[str, str]
    """What export lists and default exports offer, and the name that each has in the file."""
    contexts: dict[str, Variable]
    """The type that its surroundings expect of a lambda, or of a literal that holds one."""

    def dumps(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def loads(cls, data: bytes) -> Self:
        """Raises ValueError if the data is damaged."""
        return msgspec.msgpack.decode(data, type=cls)
