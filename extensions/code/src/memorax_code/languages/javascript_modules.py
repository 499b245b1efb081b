"""Find the file that a JavaScript or TypeScript import names, as the compiler and Node.js do.

In this order: a relative path; `paths` and `baseUrl` of the importer's `tsconfig.json` or
`jsconfig.json`; its package's `imports`; its own package, a linked one or one of its workspace. An
entry point in build output stands for the source that it is built from.
"""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

import attrs

from memorax_code.languages.language import Files, words

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_ROOT_ALIASES = ("@/", "~/")
_OUTPUT = words("dist build lib out output esm cjs es umd mjs types typings commonjs module")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_BUILT_IN = words(
    """assert async_hooks buffer child_process cluster console crypto dgram dns events fs http http2
    https module net os path perf_hooks process querystring readline stream string_decoder timers
    tls tty url util v8 vm worker_threads zlib"""
)
_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_PNPM_PACKAGES = re.compile(r"^packages\s*:(\s*\[[^\]]*\]|.*(?:\n(?:[ \t#-].*)?)*)", re.MULTILINE)
_PNPM_ITEM = re.compile(r"""(?:^\s*-|[\[,])\s*["']?([^\s"',\]#]+)""", re.MULTILINE)
_DEEPEST = 8


@attrs.frozen
class _Config:
    """A `tsconfig.json` with all that it extends. Its paths start at the project's root."""

    folders: Mapping[str, str] = attrs.field(factory=dict)
    """`baseUrl`, `outDir`, `declarationDir` and `rootDir`, and where `paths` was written."""
    paths: Mapping[str, list[str]] | None = None
    include: list[str] | None = None
    references: list[str] = attrs.field(factory=list)


@attrs.frozen
class _Package:
    folder: str
    name: str
    exports: Mapping[str, list[str]]
    imports: Mapping[str, list[str]]
    mains: list[str]
    dependencies: Mapping[str, str]
    workspaces: list[str]


def locate(module: str, importer: str, files: Files) -> list[str]:
    for target in _targets(module.partition("?")[0], importer, files):
        stem = _SUFFIX.sub("", target)
        # TypeScript imports `a.ts` as `a.js`.
        stems = (stem, _join(target, "index"))
        for path in (target, *(each + suffix for each in stems for suffix in _SUFFIXES)):
            if path in files:
                return [path]
    return []


def is_external(module: str, importer: str, files: Files) -> bool:
    name, folder = _split(module)[0], posixpath.dirname(importer)
    if name in _BUILT_IN or re.match(r"(node|bun|npm|jsr|https?|cloudflare):", module):
        return True
    versions = (each.dependencies.get(name) for each in _packages_above(folder, files))
    version = next(filter(None, versions), "")
    is_local = version.startswith(("workspace:", "file:", "link:", "portal:"))
    return bool(version) and not is_local and not _find_package(name, folder, files)


def _targets(module: str, importer: str, files: Files) -> Iterator[str]:
    folder = posixpath.dirname(importer)
    if module.startswith("."):
        yield (target := _join(folder, module))
        if package := files.remembered(_package, target):
            yield from _entries(package, ".", files)
        return
    for config in _configs_for(importer, files):
        base = config.folders.get("baseUrl")
        for target in _mapped(config.paths or {}, module):
            yield _join(config.folders["paths"] if base is None else base, target)
        if base is not None:
            yield _join(base, module)
    if module.startswith("#"):
        for package in _packages_above(folder, files)[:1]:
            for target in _mapped(package.imports, module):
                yield from _sources(package, target, files)
    elif module.startswith(_ROOT_ALIASES):
        # By custom these stand for the package's root or its `src`: some folder above the importer.
        for above in _upwards(folder):
            yield from (_join(above, source, module[2:]) for source in ("src", ""))
    else:
        name, inside = _split(module)
        if package := _find_package(name, folder, files):
            yield from _entries(package, inside, files)


def _mapped(table: Mapping[str, list[str]], key: str) -> list[str]:
    """An exact key wins, and then the pattern with the longest start."""
    if key in table:
        return table[key]
    for pattern in sorted(table, key=lambda each: (-each.find("*"), -len(each))):
        start, star, end = pattern.partition("*")
        if star and key.startswith(start) and key[len(start) :].endswith(end):
            return [
                each.replace("*", key[len(start) :].removesuffix(end)) for each in table[pattern]
            ]
    return []


# Compiler settings


def _configs_for(importer: str, files: Files) -> list[_Config]:
    """The nearest settings, after those of the projects they refer to that include the file."""
    for folder in _upwards(posixpath.dirname(importer)):
        for name in ("tsconfig.json", "jsconfig.json"):
            if config := files.remembered(_config, _join(folder, name)):
                parts = (files.remembered(_config, path) for path in config.references)
                return [*(each for each in parts if each and _includes(each, importer)), config]
    return []


def _includes(config: _Config, path: str) -> bool:
    patterns = [config.folders["own"]] if config.include is None else config.include
    return any(
        not each or path.startswith(f"{each}/") or fnmatchcase(path, each.replace("**/", "*"))
        for each in patterns
    )


def _config(path: str, files: Files, heirs: tuple[str, ...] = ()) -> _Config | None:
    if path in heirs or len(heirs) > _DEEPEST or not (text := files.settings.text(path)):
        return None
    data, folder = _json(text), posixpath.dirname(path)
    folders: dict[str, str] = {}
    paths = include = None
    for extended in _strings(data.get("extends")):
        bases = (_config(each, files, (*heirs, path)) for each in _bases(extended, folder, files))
        if base := next(filter(None, bases), None):
            folders |= base.folders
            paths = paths if base.paths is None else base.paths
            include = include if base.include is None else base.include

    def placed(value: str) -> str:
        leaf, rest = posixpath.dirname((*heirs, path)[0]), value.removeprefix("${configDir}")
        return _join(folder, value) if rest == value else _join(leaf, f".{rest}")

    options = _table(data.get("compilerOptions"))
    for key in ("baseUrl", "outDir", "declarationDir", "rootDir"):
        if isinstance(value := options.get(key), str):
            folders[key] = placed(value)
    if "paths" in options:
        folders["paths"] = folder
        paths = {
            key: [f"/{placed(each)}" if each.startswith("$") else each for each in _strings(value)]
            for key, value in _table(options["paths"]).items()
        }
    if "include" in data:
        include = [placed(each) for each in _strings(data["include"])]
    references = [
        placed(each if each.endswith(".json") else f"{each}/tsconfig.json")
        for each in _strings(data.get("references"))
    ]
    return _Config(folders | {"own": folder}, paths, include, references)


def _bases(extended: str, folder: str, files: Files) -> list[str]:
    if extended.startswith("."):
        starts = [_join(folder, extended)]
    else:
        name, inside = _split(extended)
        starts = [_join(above, "node_modules", extended) for above in _upwards(folder)]
        if package := _find_package(name, folder, files):
            targets = (*_mapped(package.exports, inside), inside)
            starts = [*(_join(package.folder, each) for each in targets), *starts]
    return [start + end for start in starts for end in ("", ".json", "/tsconfig.json")]


# Packages


def _package(folder: str, files: Files) -> _Package | None:
    if not (text := files.settings.text(_join(folder, "package.json"))):
        return None
    data = _json(text)
    exports = _table(data.get("exports"))
    if not any(key.startswith(".") for key in exports):
        exports = {".": data.get("exports")}
    workspaces = data.get("workspaces")
    return _Package(
        folder,
        "".join(_strings(data.get("name"))),
        {key: _strings(value) for key, value in exports.items()},
        {key: _strings(value) for key, value in _table(data.get("imports")).items()},
        _strings([data.get(key) for key in ("source", "types", "typings", "module", "main")]),
        {name: str(v) for key in _DEPENDENCIES for name, v in _table(data.get(key)).items()},
        _strings(_table(workspaces).get("packages", workspaces)),
    )


def _packages_above(folder: str, files: Files) -> list[_Package]:
    return [each for above in _upwards(folder) if (each := files.remembered(_package, above))]


def _find_package(name: str, folder: str, files: Files) -> _Package | None:
    for package in _packages_above(folder, files):
        if package.name == name:
            return package
        protocol, _, rest = package.dependencies.get(name, "").partition(":")
        if protocol in ("file", "link", "portal") or (protocol, rest[:1]) == ("workspace", "."):
            return files.remembered(_package, _join(package.folder, rest))
        if protocol == "workspace" and "@" in rest[1:]:
            name = rest.rpartition("@")[0]
    members = (files.remembered(_workspace, above).get(name) for above in _upwards(folder))
    return next(filter(None, members), None)


def _workspace(root: str, files: Files) -> dict[str, _Package]:
    """The packages of the workspace that a folder declares, by name."""
    own, read = files.remembered(_package, root), files.settings.text
    patterns = [*(own.workspaces if own else ())]
    patterns += _strings(_json(read(_join(root, "lerna.json"))).get("packages"))
    if listed := _PNPM_PACKAGES.search(read(_join(root, "pnpm-workspace.yaml"))):
        patterns += _PNPM_ITEM.findall(re.sub(r"#.*", "", listed[1]))
    folders: dict[str, None] = {}
    for pattern in patterns:
        found = dict.fromkeys(_glob(root, pattern.lstrip("!").split("/"), files))
        is_excluded = pattern.startswith("!")
        folders = {f: None for f in folders if f not in found} if is_excluded else folders | found
    return {each.name: each for f in folders if (each := files.remembered(_package, f))}


def _glob(folder: str, parts: list[str], files: Files) -> Iterator[str]:
    if not parts:
        yield folder
    elif "*" not in parts[0]:
        yield from _glob(_join(folder, parts[0]), parts[1:], files)
    else:
        if is_deep := parts[0] == "**":
            yield from _glob(folder, parts[1:], files)
        for name in files.settings.subfolders(folder):
            if name != "node_modules" and name[0] != "." and fnmatchcase(name, parts[0]):
                yield from _glob(_join(folder, name), parts if is_deep else parts[1:], files)


def _entries(package: _Package, inside: str, files: Files) -> Iterator[str]:
    targets = _mapped(package.exports, inside)
    for target in targets or ([*package.mains, "index"] if inside == "." else [inside]):
        yield from _sources(package, target, files)
    # A bundler names its output freely.
    yield _join(package.folder, "src", inside)


def _sources(package: _Package, target: str, files: Files) -> Iterator[str]:
    """An entry point, and what it may be built from."""
    yield (path := _join(package.folder, target))
    for name in ("tsconfig.build.json", "tsconfig.json"):
        if config := files.remembered(_config, _join(package.folder, name)):
            roots = [config.folders["rootDir"]] if "rootDir" in config.folders else config.include
            for key in ("outDir", "declarationDir"):
                if (output := config.folders.get(key)) and path.startswith(f"{output}/"):
                    for root in roots or ():
                        yield _join(root.partition("*")[0], path[len(output) + 1 :])
    parts = _join(target).split("/")
    while len(parts) > 1 and parts[0] in _OUTPUT:
        del parts[0]
        yield from (
            _join(package.folder, source, *parts) for source in ("src", "source", "lib", "")
        )


def _split(module: str) -> tuple[str, str]:
    """`@a/b/c` gives "@a/b" and "./c"."""
    parts, length = module.split("/"), 1 + module.startswith("@")
    return "/".join(parts[:length]), "/".join([".", *parts[length:]])


def _join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts)).lstrip("/")
    return "" if path == "." else path


def _upwards(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def _json(text: str) -> dict[str, Any]:
    """Comments and trailing commas are allowed. A broken file says nothing."""
    try:
        return _table(json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))))
    except (ValueError, RecursionError):
        return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object, depth: int = 0) -> list[str]:
    """The strings in a value, in order, under whatever conditions they are nested."""
    if isinstance(value, dict | list) and depth < _DEEPEST:
        items = value.values() if isinstance(value, dict) else value
        return [each for item in items for each in _strings(item, depth + 1)]
    return [value] if isinstance(value, str) else []
