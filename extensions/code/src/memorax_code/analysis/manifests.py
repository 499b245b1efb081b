"""Find the packages in a work tree, and the programs that their manifests declare.

Manifests are read, never run. One that is malformed declares nothing.
"""

import configparser
import contextlib
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator

import attrs

from memorax_code.questions import Workspace

_SCRIPT = re.compile(r"([\w.-]+)\s*=\s*([\w.]+:[\w.]+)")
_BUILT = re.compile(r"^(?:dist|build|lib|out)/(?:(?:cjs|esm|src)/)?")
_SCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs")


@attrs.frozen
class Program:
    name: str
    files: tuple[str, ...] = ()
    """Where its code may be, from the manifest's folder, the likeliest first."""
    function: str = ""
    """Empty for a file that runs from its top."""
    is_library: bool = False


def _python(name: str, target: str) -> Program:
    module, _, function = target.partition("[")[0].strip().partition(":")
    stem = module.replace(".", "/")
    return Program(name, (f"{stem}.py", f"{stem}/__init__.py"), function)


def _pyproject(text: str) -> Iterator[Program]:
    document = tomllib.loads(text)
    project, poetry = document.get("project", {}), document.get("tool", {}).get("poetry", {})
    for table in (project.get("scripts"), project.get("gui-scripts"), poetry.get("scripts")):
        yield from (_python(*each) for each in (table or {}).items() if isinstance(each[1], str))


def _setup_cfg(text: str) -> Iterator[Program]:
    parsed = configparser.ConfigParser(interpolation=None)
    parsed.read_string(text)
    for group in ("console_scripts", "gui_scripts"):
        listed = parsed.get("options.entry_points", group, fallback="")
        yield from (_python(*each) for each in _SCRIPT.findall(listed))


def _setup_py(text: str) -> Iterator[Program]:
    for listed in re.findall(r"(?:console|gui)_scripts\W+([^\]]*)", text):
        yield from (_python(*each) for each in _SCRIPT.findall(listed))


def _script_sources(path: str) -> tuple[str, ...]:
    """A package names what its build writes, which is not indexed."""
    path = posixpath.normpath(path)
    stem = posixpath.splitext(path)[0]
    stems = (stem, _BUILT.sub("src/", stem), _BUILT.sub("", stem))
    return (path, *(each + suffix for each in stems for suffix in _SCRIPT_SUFFIXES))


def _package_json(text: str) -> Iterator[Program]:
    package = json.loads(text)
    name, programs = str(package.get("name", "")), package.get("bin") or {}
    if isinstance(programs, str):
        programs = {name.rpartition("/")[2]: programs}
    yield from (Program(each, _script_sources(path)) for each, path in programs.items())
    if started := re.search(r"[\w./-]+\.[cm]?[jt]s\b", package.get("scripts", {}).get("start", "")):
        yield Program("npm start", _script_sources(started[0]))
    main = package.get("exports") or package.get("main")
    while isinstance(main, dict):
        main = next((main[key] for key in (".", "import", "default") if key in main), None)
    if name and isinstance(main, str):
        yield Program(name, _script_sources(main), is_library=True)


def _cargo(text: str) -> Iterator[Program]:
    document = tomllib.loads(text)
    for each in document.get("bin", ()):
        name = str(each["name"])
        usual = (f"src/bin/{name}.rs", f"src/bin/{name}/main.rs", "src/main.rs")
        yield Program(
            name, (posixpath.normpath(each["path"]),) if "path" in each else usual, "main"
        )
    if name := str(document.get("package", {}).get("name", "")):
        if "bin" not in document:
            yield Program(name, ("src/main.rs",), "main")
        yield Program(name, ("src/lib.rs",), is_library=True)


def _go_mod(text: str) -> Iterator[Program]:
    if module := re.search(r"(?m)^module\s+\S*?([\w.-]+)(?:/v\d+)?\s*$", text):
        yield Program(module[1], ("main.go",), "main")


def _jvm(text: str) -> Iterator[Program]:
    for name in re.findall(r"""(?:mainClass(?:Name|\.set)?|start-class)[\s=(>"']+([\w.]+)""", text):
        stem = name.replace(".", "/")
        files = (f"{stem}.java", f"{stem.removesuffix('Kt')}.kt")
        yield Program(name.rpartition(".")[2], files, "main")


_READERS: dict[str, Callable[[str], Iterator[Program]]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "package.json": _package_json,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "pom.xml": _jvm,
    "build.gradle": _jvm,
    "build.gradle.kts": _jvm,
}
_MALFORMED = (ValueError, TypeError, AttributeError, KeyError, RecursionError, configparser.Error)


def folders_above(path: str) -> Iterator[str]:
    """Give each with its final slash, the nearest first. The root is ""."""
    while path := path.rpartition("/")[0]:
        yield f"{path}/"
    yield ""


def manifests(workspace: Workspace) -> list[str]:
    """Give those above indexed files. Not cached: the index does not see a manifest change."""
    folders = {folder for path in workspace.graph.files() for folder in folders_above(path)}
    paths = (folder + name for folder in sorted(folders) for name in _READERS)
    return [path for path in paths if (workspace.root / path).is_file()]


def programs(workspace: Workspace, manifest: str) -> list[Program]:
    text = workspace.source(manifest).decode("utf-8-sig", errors="replace")
    with contextlib.suppress(*_MALFORMED):
        return list(_READERS[posixpath.basename(manifest)](text))
    return []
