"""The Go language.

Understood: packages, embedded types as bases, a function's first result.

Not resolved: which types satisfy an interface; later results; a package not named after its folder;
the module's root package, unless it has a file of its name.
"""

import re

from memorax_code.languages.language import Files, Language, words

_STANDARD = words(
    """archive compress container crypto database debug encoding go hash html image io log math mime
    net os path regexp runtime sync testing text time unicode"""
)
_VERSION = re.compile(r"[/.]v\d+$")


def _locate(module: str, importer: str, files: Files) -> list[str]:
    """An import is a module's name and then a folder. Where the name ends is not known."""
    parts = module.split("/")
    if parts[0] in _STANDARD or len(parts) == 1:
        return []
    shortest_name = 3 if parts[0] in ("github.com", "gitlab.com", "golang.org") else 1
    for start in range(shortest_name, len(parts)):
        tail = "/".join(parts[start:])
        # The module's root is a folder above the importer.
        for folder in reversed(files.folders_ending(tail)):
            if importer.startswith(folder.removesuffix(tail)):
                return _package(folder, files)
    return _package("", files) if f"{_binds(module)[0]}.go" in files else []


def _package(folder: str, files: Files) -> list[str]:
    paths = files.in_folder(folder)
    return [path for path in paths if path.endswith(".go") and not path.endswith("_test.go")]


def _binds(module: str) -> tuple[str, str]:
    return _VERSION.sub("", module).rpartition("/")[2].removeprefix("go-"), module


LANGUAGES = [
    Language(
        name="go",
        suffixes=(".go",),
        grammar="tree_sitter_go:language",
        queries=("go.scm",),
        locate=_locate,
        import_binds=_binds,
        visibility="folder",
        builtin_methods=words(
            """Add Close Done Err Error Errorf Fatal Fatalf Get Header Len Lock Name Read Reset Run
            Set String Unlock Wait Write WriteHeader WriteString"""
        ),
        is_exported=lambda name, signature: name[:1].isupper(),
    )
]
