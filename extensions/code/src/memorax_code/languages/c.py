"""C and C++, which share headers.

C. Understood: includes, macros with parameters as functions.

Not resolved: calls in a macro's body; function pointers. Every branch of `#if` is read, and
prototypes are not symbols.

C++. Understood: as C; methods defined outside their class, smart pointers, export macros,
GoogleTest's tests as methods.

Not resolved: template parameters; calls of operators, destructors and implicit constructors.
`A::B::f` is taken for a method of the nearest `B`, which is wrong for a nested class. Other macros
can make the grammar misread a class.
"""

import posixpath
import re

import attrs

from memorax_code.languages.language import Files, Language, words

_MACROS = re.compile(
    rb"(?:(?<=\bclass )|(?<=\bstruct ))[A-Z][A-Z0-9_]+(?= (?!final\b)\w+\s*(?:final\b|[:{]))"
    rb"|(?<!#define )\b[A-Z_]{0,20}(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED)"
    rb"\([^()\n]*\)(?=\s*[;={])"
)


def _without_macros(source: bytes) -> bytes:
    """The grammar misreads a whole class over `class EXPORT A {` or a note about locks."""
    return _MACROS.sub(lambda macro: b" " * len(macro[0]), source)


def _locate(module: str, importer: str, files: Files) -> list[str]:
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))
    if beside in files:
        return [beside]
    # The include path is not known, so the nearest file with that ending stands for it.
    found = files.ending(module)
    return sorted(found, key=lambda path: -len(posixpath.commonpath([path, importer])))[:1]


_C = Language(
    name="c",
    suffixes=(".c",),
    grammar="tree_sitter_c:language",
    queries=("c.scm",),
    locate=_locate,
    visibility="project",
)
_CPP = attrs.evolve(
    _C,
    name="cpp",
    # A `.h` may be either language, and this grammar reads both.
    suffixes=(".cpp", ".cc", ".cxx", ".h", ".hpp", ".hh", ".hxx"),
    grammar="tree_sitter_cpp:language",
    queries=("c.scm", "cpp.scm"),
    prepare=_without_macros,
    self_names=frozenset({"this"}),
    implicit_self=True,
    wrappers=words("optional shared_ptr unique_ptr get"),
    builtin_methods=words(
        """append assign at back begin c_str clear compare count data emplace_back empty end erase
        find front get insert length load lock pop_back push_back release reserve reset resize size
        store swap unlock value"""
    ),
)

LANGUAGES = [_C, _CPP]
