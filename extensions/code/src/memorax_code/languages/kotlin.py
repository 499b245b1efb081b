"""The Kotlin language.

Understood: top-level functions, objects and companions, extensions of the project's types, function
references, Java classes, and the types that a declared function type gives a lambda's parameters
and `it`. A package is found by its folder, with or without its common root.

Not resolved: extensions of foreign types, such as `String`; `this` in a lambda with a receiver;
operators; constructors other than as a call of their class. Overloads are guesses, since default
and trailing arguments hide their number.
"""

import re

from memorax_code.languages import java
from memorax_code.languages.language import Files, Language, words

_HIDDEN = re.compile(r"\b(private|internal)\b")
_PLATFORM = words("java javax kotlin kotlinx android androidx")
_JAVA = java.LANGUAGES[0]


def _package(names: list[str], files: Files) -> list[str]:
    # The convention is to leave out the folders of the root package.
    tails = ["/".join(names), *(f"kotlin/{'/'.join(names[n:])}" for n in range(1, len(names)))]
    for tail in tails:
        folders = files.folders_ending(tail)
        if found := [
            p for each in folders for p in files.in_folder(each) if p.endswith(java.SUFFIXES)
        ]:
            return found
    return []


def _locate(module: str, importer: str, files: Files) -> list[str]:
    """A module is a package, or a name in one, which any of its files may define."""
    names = module.split(".")
    if names[0] in _PLATFORM:
        return []
    for suffix in java.SUFFIXES:
        if len(names) > 1 and (found := files.ending("/".join(names) + suffix)):
            return found
    if found := _package(names, files) or (names[:-1] and _package(names[:-1], files)):
        return found
    # What is left may be in the root package, whose files lie directly in the source root.
    roots = files.folders_ending("kotlin")
    return [path for each in roots for path in files.in_folder(each) if path.endswith(".kt")]


LANGUAGES = [
    Language(
        name="kotlin",
        family=_JAVA.family,
        suffixes=(".kt", ".kts"),
        grammar="tree_sitter_kotlin:language",
        queries=("kotlin.scm",),
        locate=_locate,
        visibility="project",
        self_names=frozenset({"this"}),
        super_names=frozenset({"super"}),
        implicit_self=True,
        inline_types=frozenset({"function_type"}),
        builtin_methods=_JAVA.builtin_methods
        | words(
            """also any associate copy count find first firstOrNull flatMap fold invoke
            joinToString last let mapNotNull plus sorted split takeIf toList use"""
        ),
        is_exported=lambda name, signature: not _HIDDEN.search(signature.partition(name)[0]),
    )
]
