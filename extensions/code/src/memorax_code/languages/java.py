"""The Java language.

Understood: packages over several source roots, static imports by name, method references, and
Kotlin classes in the folder of their package.

Not resolved: `this(…)` and `super(…)`; generated methods, such as a record's accessors. What
`import static A.*` brings is a guess among the uses, and has no callers.
"""

import re

from memorax_code.languages.language import Files, Language, words

SUFFIXES = (".java", ".kt")
_PUBLIC = re.compile(r"\b(public|protected)\b")


def _locate(module: str, importer: str, files: Files) -> list[str]:
    path = module.replace(".", "/")
    for suffix in SUFFIXES:
        if "/" in path and (found := files.ending(path + suffix)):
            return found
    package = [
        each
        for folder in files.folders_ending(path)
        for each in files.in_folder(folder)
        if each.endswith(SUFFIXES)
    ]
    if not package and path.rpartition("/")[2][:1].isupper():
        # Any Kotlin file of a package may define a class.
        folders = files.folders_ending(path.rpartition("/")[0]) if "/" in path else ()
        package = [p for each in folders for p in files.in_folder(each) if p.endswith(".kt")]
    # A package such as `org` has no files, but a full name must get through it.
    return package or ([importer] if f"/{path}/" in f"/{importer}" else [])


LANGUAGES = [
    Language(
        name="java",
        suffixes=(".java",),
        grammar="tree_sitter_java:language",
        queries=("java.scm",),
        locate=_locate,
        submodule=lambda module, name: f"{module}.{name}",
        modules_need_import=False,
        # A package is spread over source roots, such as `main` and `test`.
        visibility="project",
        self_names=frozenset({"this"}),
        super_names=frozenset({"super"}),
        implicit_self=True,
        function_types=words("BiConsumer BiFunction BiPredicate Consumer Function Predicate"),
        builtin_methods=words(
            """add addAll append apply charAt clear clone close compareTo contains equals filter
            forEach get getClass getKey getName getValue hasNext hashCode indexOf isEmpty iterator
            length map matches next put read remove replace run set size stream toString trim
            write"""
        ),
        is_exported=lambda name, signature: bool(_PUBLIC.search(signature)),
    )
]
