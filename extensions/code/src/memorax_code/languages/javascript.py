"""JavaScript and TypeScript, which import each other.

JavaScript. Understood: ESM, CommonJS, re-exports, prototypes, objects of functions, JSX elements as
calls, and the modules that `javascript_modules.py` finds.

Not resolved: aliases that only a bundler's settings declare, other than `@/` and `~/`. A method of
`new F()`, where `F` is a function, is a guess.

TypeScript. Understood: as JavaScript; declared types, parameter properties, namespaces, the types
that a function's context gives its parameters, the elements of arrays, sets and maps.

Not resolved: type arguments and mapped types. A type parameter stands for its constraint, and a
union for its first member.
"""

import re

import attrs

from memorax_code.languages.javascript_modules import is_external, locate
from memorax_code.languages.language import Language, words

_GENERIC_SIGNATURE = re.compile(
    rb"""(?:[\w)\]}'"]|(?<!=)>)(?:\s|//[^\n]*+|/\*(?s:.*?)\*/)*+(?<=[ \t\n])(?=<[\w\s])"""
    rb"|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
)
_NEWER_SYNTAX = re.compile(
    rb"(?<=\bexport )type(?= \*)|(?:(?<=[<,])|(?<=[<,\s] ))(?:in out|in|out)(?= [A-Z]\w*\s*[,>=e])"
)


def _repair(source: bytes) -> bytes:
    """The grammar needs a semicolon before a generic call signature, and lacks some keywords."""

    def separated(found: re.Match[bytes]) -> bytes:
        text = found[0]
        if text.startswith(b"/") or not text.rstrip(b" \t").endswith(b"\n") or text.endswith(b"\n"):
            return text
        return text[:-1] + b";"

    source = _GENERIC_SIGNATURE.sub(separated, source)
    return _NEWER_SYNTAX.sub(lambda found: b" " * len(found[0]), source)


_JAVASCRIPT = Language(
    name="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    grammar="tree_sitter_javascript:language",
    queries=("javascript.scm", "untyped.scm", "jsx.scm"),
    locate=locate,
    is_external=is_external,
    explicit_exports=True,
    self_names=frozenset({"this"}),
    super_names=frozenset({"super"}),
    constructors=frozenset({"constructor"}),
    wrappers=words(
        """Awaited InstanceType NonNullable Omit Partial Pick Promise PromiseLike Readonly Required
        null typeof undefined"""
    ),
    inline_types=words("call_signature function_type object_type"),
    collections=words("Array Iterable Map ReadonlyArray ReadonlyMap ReadonlySet Set WeakMap"),
    element_methods=words("at find findLast get pop shift"),
    subset_methods=words("concat filter reverse slice sort splice toReversed toSorted values"),
    visiting_methods=words("every filter find findIndex findLast flatMap forEach map some sort"),
    builtin_methods=words(
        """add addEventListener apply at bind call catch clear close concat delete emit end entries
        every exec fill filter finally find findIndex flat flatMap forEach get has includes indexOf
        join keys map match next on once pipe pop push reduce replace reverse set shift slice some
        sort splice split startsWith test then toString trim unshift valueOf values write"""
    ),
)
_TYPESCRIPT = attrs.evolve(
    _JAVASCRIPT,
    name="typescript",
    suffixes=(".ts", ".mts", ".cts"),
    grammar="tree_sitter_typescript:language_typescript",
    queries=("javascript.scm", "typescript.scm"),
    repair=_repair,
)
_TSX = attrs.evolve(
    _TYPESCRIPT,
    name="tsx",
    suffixes=(".tsx",),
    grammar="tree_sitter_typescript:language_tsx",
    queries=(*_TYPESCRIPT.queries, "jsx.scm"),
)

LANGUAGES = [_JAVASCRIPT, _TYPESCRIPT, _TSX]
