"""The files that Claude Code loads by itself."""

import contextlib
import os
import re
from pathlib import Path

_NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules")
_PULLED_IN = re.compile(r"(?<!\S)@(\S{1,300}?\.md)\b")
_FOR_SOME_FILES = re.compile(r"---\n(?:(?!---).*\n)*?paths:")
_READ_CHARACTERS, _MOST_FILES = 100_000, 200


def loaded_in(folder: Path, config_home: Path) -> list[Path]:
    folders = (folder, *folder.parents)
    paths = [config_home / "CLAUDE.md", config_home / "rules"]
    paths += (each / name for each in folders for name in _NAMES)
    # It loads only the index of its memory, but that points it to the rest.
    names = (re.sub(r"[^A-Za-z0-9]", "-", str(each)) for each in folders)
    paths += (config_home / "projects" / name / "memory" for name in names)
    found = [each for path in filter(os.path.exists, paths) for each in _always_loaded(path)]
    for file in found:  # which grows
        if len(found) < _MOST_FILES and os.path.isfile(file):
            found += [path for path in _pulled_in_by(file) if path not in found]
    return found


def _always_loaded(path: Path) -> list[Path]:
    """A rule with `paths` is loaded only with such a file."""
    if path.name != "rules":
        return [path]
    return [file for file in path.rglob("*.md") if not _FOR_SOME_FILES.match(_head_of(file))]


def _pulled_in_by(file: Path) -> set[Path]:
    names = _PULLED_IN.findall(_head_of(file))
    return {Path(os.path.normpath(file.parent / os.path.expanduser(name))) for name in names}


def _head_of(file: Path) -> str:
    with contextlib.suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_READ_CHARACTERS).replace("\0", "")
    return ""
