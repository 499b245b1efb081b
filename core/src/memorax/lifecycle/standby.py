"""A copy of the installation, which serves hooks during an update and undoes a failed one.

Installers replace files and never write into them, so hard links do for a copy.
"""

import contextlib
import filecmp
import functools
import importlib.util
import os
import re
import shutil
import sysconfig
import tempfile
import venv
from importlib import metadata
from pathlib import Path

import attrs
import psutil

from memorax.lifecycle.origin import BUNDLE, CORE, canonical, plugin_distributions
from memorax.settings.home import Home

_NAME = re.compile(r"[\w.-]+")


@attrs.frozen
class Standby:
    folder: Path
    homes: dict[str, Path]
    """By distribution, the folder that it is installed in."""

    @classmethod
    def create(cls, home: Home) -> "Standby":
        Path(home.standbys).mkdir(mode=0o700, exist_ok=True)
        needed = _needed()
        homes = {name: Path(str(each.locate_file(""))) for name, each in needed.items()}
        standby = cls(Path(tempfile.mkdtemp(dir=home.standbys)), homes)
        venv.create(standby.folder, symlinks=os.name != "nt")
        for name, distribution in needed.items():
            for file in distribution.files or ():
                if (installed := homes[name] / file).is_file():
                    _link(installed, standby._copy_of(file))
                    # Not every installer lists the bytecode, without which a start takes long.
                    if file.suffix == ".py" and os.path.exists(cached := _cache_of(installed)):
                        _link(cached, _cache_of(standby._copy_of(file)))
        return standby

    @property
    def python(self) -> str:
        return str(self._path("scripts") / ("python.exe" if os.name == "nt" else "python"))

    def restore(self) -> None:
        """Put back what an installer has changed, however far it got. May be repeated."""
        for packages in set(self.homes.values()):
            for aside in packages.glob("~*"):  # what pip was about to delete
                shutil.rmtree(aside, ignore_errors=True)
        for info in self._packages.glob("*.dist-info"):
            name = _name_of(info)
            packages, files = self.homes[name], metadata.Distribution.at(info).files or []
            for installed in packages.glob("*.dist-info"):
                if _name_of(installed) == name and not _same(info / "RECORD", installed / "RECORD"):
                    _uninstall(installed)
            for file in files:
                copy = self._copy_of(file)
                if copy.is_file() and not _same(copy, packages / file):
                    _link(copy, packages / file)

    def _copy_of(self, file: metadata.PackagePath) -> Path:
        if file.parts[0] == "..":  # a command, which must go on naming the real environment
            return self.folder.joinpath("outside", *(part for part in file.parts if part != ".."))
        return self._packages / file

    def _path(self, name: str) -> Path:
        bases = dict.fromkeys(("base", "platbase"), str(self.folder))
        return Path(sysconfig.get_path(name, "venv", bases))

    @functools.cached_property
    def _packages(self) -> Path:
        return self._path("purelib")


def remove_unused(home: Home) -> None:
    """An open session's MCP server may still run from a standby; that one goes later."""
    if not os.path.isdir(home.standbys) or os.path.exists(home.updating):
        return
    lines = (process.info["cmdline"] for process in psutil.process_iter(["cmdline"]))
    programs = [Path(line[0]) for line in lines if line]
    for folder in Path(home.standbys).iterdir():
        if not any(program.is_relative_to(folder) for program in programs):
            shutil.rmtree(folder, ignore_errors=True)


def _needed() -> dict[str, metadata.Distribution]:
    """MemoraX, its plugins, and all that they may require."""
    needed: dict[str, metadata.Distribution] = {}
    names = [CORE, BUNDLE, *(each.name for each in plugin_distributions())]
    while names:
        if (name := canonical(names.pop())) not in needed:
            with contextlib.suppress(metadata.PackageNotFoundError):
                needed[name] = metadata.distribution(name)
                names += [_NAME.findall(line)[0] for line in needed[name].requires or ()]
    return needed


def _name_of(info: Path) -> str:
    return canonical(info.name.partition("-")[0])


def _cache_of(source: Path) -> Path:
    return Path(importlib.util.cache_from_source(str(source)))


def _same(copy: Path, installed: Path) -> bool:
    return installed.is_file() and filecmp.cmp(copy, installed)


def _uninstall(info: Path) -> None:
    try:
        files = metadata.Distribution.at(info).files or []
    except (TypeError, ValueError):  # the list was cut short
        files = []
    for file in files:
        if file.parts[0] != info.name:
            (info.parent / file).unlink(missing_ok=True)
    shutil.rmtree(info)


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        os.link(source, target)
    except OSError:  # another file system, or one without links
        shutil.copy2(source, target)
