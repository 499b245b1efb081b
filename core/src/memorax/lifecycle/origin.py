"""Where MemoraX was installed from, and the commands that install it from there again."""

import os
import re
import shutil
import site
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

import attrs

from memorax import sdk
from memorax.settings.errors import MemoraxError

CORE = "memorax-core"
BUNDLE = "memorax-all"
_PINNED = "memorax-pinned"
"""Left by `scripts/install` in an environment that follows the checkout's constraints."""


@attrs.frozen
class _Folder:
    editable: bool = False


@attrs.frozen
class _Repository:
    vcs: str
    requested_revision: str = ""


@attrs.frozen
class _DirectUrl:
    """PEP 610. A distribution from an index has none."""

    url: str = ""
    subdirectory: str = ""
    dir_info: _Folder | None = None
    vcs_info: _Repository | None = None


@attrs.frozen
class _Part:
    name: str
    version: str
    source: _DirectUrl

    @classmethod
    def of(cls, distribution: metadata.Distribution) -> "_Part":
        source = sdk.parse_json(distribution.read_text("direct_url.json") or "{}", _DirectUrl)
        return cls(canonical(distribution.name), distribution.version, source)

    @property
    def path(self) -> Path | None:
        url = urlsplit(self.source.url)
        path = unquote(url.path).removeprefix("/" if os.name == "nt" else "")  # /C:/Users
        return Path(path) if url.scheme == "file" else None

    @property
    def url(self) -> str:
        # pip records a git URL with its spaces raw, and does not take it back so.
        url, repository = self.source.url.replace(" ", "%20"), self.source.vcs_info
        if repository:
            url = f"{repository.vcs}+{url}@{repository.requested_revision}".removesuffix("@")
        return f"{url}#subdirectory={self.source.subdirectory}".removesuffix("#subdirectory=")

    @property
    def is_editable(self) -> bool:
        return bool(self.source.dir_info and self.source.dir_info.editable)

    @property
    def requirement(self) -> list[str]:
        if self.is_editable:
            return ["--editable", self.url]
        return [f"{self.name} @ {self.url}" if self.url else self.name]

    def comes_with(self, core: "_Part") -> bool:
        """Whether this plugin is released with the core. Any other is left as it is."""
        if core.source.vcs_info:
            return self.source.url == core.source.url
        place = core.source.url.rstrip("/").rpartition("/")[0]
        if core.source.dir_info:
            return self.source.url.startswith(f"{place}/plugins/")
        return self.name.startswith("memorax-") and (
            self.version,
            self.source.url.rpartition("/")[0],
        ) == (core.version, place)


@attrs.frozen
class Origin:
    source: str
    commands: list[list[str]]
    environment: dict[str, str] = attrs.field(factory=dict)


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def plugin_distributions() -> list[metadata.Distribution]:
    """With the core, which has plugins of its own."""
    entries = metadata.entry_points(group="memorax")
    return list({entry.dist.name: entry.dist for entry in entries if entry.dist}.values())


def find_origin() -> Origin:
    core = next(iter(metadata.distributions(name=CORE)), None)
    if core is None:
        raise MemoraxError(f"{CORE} is not installed, only on the path.", "update it by hand.")
    main = core_part = _Part.of(core)
    plugins = [part for part in map(_Part.of, plugin_distributions()) if part.name != CORE]
    parts = wanted = [main, *(part for part in plugins if part.comes_with(main))]
    # The bundle's parts name the folder that it was built in, which for a git URL is long gone.
    bundle = next(map(_Part.of, metadata.distributions(name=BUNDLE)), None)
    if bundle and main.source.url:
        main, parts, wanted = bundle, [bundle, *parts], [bundle]
    if main.path and not main.path.exists():
        raise MemoraxError(
            f"MemoraX was installed from {main.path}, which is gone.",
            "install it again from where it is now; your memories and hooks stay.",
        )
    source = str(main.path) if main.path and not main.source.vcs_info else main.url
    source = source or "the package index"
    installer = (core.read_text("INSTALLER") or "").strip()
    if installer == "pip":
        return Origin(source, _with_pip(wanted, Path(str(core.locate_file("")))))
    if installer != "uv":
        raise MemoraxError(
            f"MemoraX was installed by {installer or 'an unknown tool'}.",
            "update it with that tool; the backend then gives way to the new one by itself.",
        )
    if not (uv := shutil.which("uv")):
        raise MemoraxError("uv installed MemoraX, and is not on the PATH.", "put it there.")
    afresh = [f"--reinstall-package={part.name}" for part in parts]
    prefix = Path(sys.prefix)
    if (prefix / "uv-receipt.toml").exists():
        command = [uv, "tool", "upgrade", "--compile-bytecode", *afresh, prefix.name]
        return Origin(source, [command], {"UV_TOOL_DIR": str(prefix.parent)})
    command = [uv, "pip", "install", "--python", sys.executable, "--compile-bytecode", *afresh]
    # The checkout's workspace would turn the core into an editable install.
    command += ["--no-sources"] * (not core_part.is_editable)
    command += [f"--upgrade-package={part.name}" for part in parts]
    return Origin(source, [command + _requirements(wanted)])


def _with_pip(parts: list[_Part], packages: Path) -> list[list[str]]:
    pip = [sys.executable, "-E", "-P", "-m", "pip", "install", "--no-input"]
    pip += ["--user"] * (packages == Path(site.getusersitepackages()))
    checkout = parts[0].path
    if Path(sys.prefix, _PINNED).exists() and checkout and (checkout / "constraints.txt").exists():
        pip += ["--constraint", str(checkout / "constraints.txt")]
    commands = [[*pip, "--upgrade", *_requirements(parts)]]
    # pip builds a folder anew, but takes any other URL as done while its version is the same.
    if skipped := [part for part in parts if part.url and not part.source.dir_info]:
        commands.append([*pip, "--force-reinstall", "--no-deps", *_requirements(skipped)])
    return commands


def _requirements(parts: Iterable[_Part]) -> list[str]:
    return [word for part in parts for word in part.requirement]
