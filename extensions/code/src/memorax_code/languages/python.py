"""The Python language."""

import io
import posixpath
import re

from memorax_code.languages.language import Files, Language


def _locate(module: str, importer: str, files: Files) -> list[str]:
    name = module.lstrip(".")
    stem = name.replace(".", "/")
    endings = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
    if level := len(module) - len(name):
        stem = posixpath.join(posixpath.dirname(importer), *[".."] * (level - 1), stem)
        paths = (posixpath.normpath(stem + ending) for ending in endings)
        return [path for path in paths if path in files][:1]
    # Any folder that is not itself a package may be on the import path.
    found = [
        path
        for ending in endings
        for path in files.ending(stem + ending)
        if path.removesuffix(stem + ending) + "__init__.py" not in files or path == stem + ending
    ]
    if len(found) > 1:
        found.sort(key=lambda path: (-len(posixpath.commonpath([path, importer])), path.count("/")))
    return found[:1]


def _top_package(module: str) -> tuple[str, str]:
    package = module.partition(".")[0]
    return package, package


_BUILTIN_TYPES = (str, bytes, list, dict, set, int, io.TextIOWrapper, re.Pattern, re.Match)

LANGUAGES = [
    Language(
        name="python",
        suffixes=(".py", ".pyi"),
        grammar="tree_sitter_python:language",
        queries=("python.scm",),
        locate=_locate,
        import_binds=_top_package,
        submodule=lambda module, name: module + name if module[-1] == "." else f"{module}.{name}",
        self_names=frozenset({"self", "cls"}),
        super_names=frozenset({"super"}),
        constructors=frozenset({"__init__"}),
        wrappers=frozenset(
            {"Optional", "Union", "Annotated", "Final", "ClassVar", "Type", "type", "typing"}
        ),
        function_types=frozenset({"Callable"}),
        builtin_methods=frozenset(name for each in _BUILTIN_TYPES for name in dir(each)),
        is_exported=lambda name, signature: not name.startswith("_"),
    )
]
