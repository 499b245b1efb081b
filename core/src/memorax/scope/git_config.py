"""Read git's settings from their files. A prompt cannot wait for git, and must work without it."""

import functools
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

Entries = tuple[tuple[str, str], ...]

_ITEM = re.compile(
    r'\[(?P<section>[\w.-]+)(?:[ \t]+"(?P<subsection>(?:[^"\\\n]|\\.)*+)")?\]'
    r'|(?P<key>[\w-]+)[ \t]*=(?P<value>(?:"(?:[^"\\\n]|\\[\s\S])*+"?|[^"\\#;\n]|\\[\s\S])*+)'
    r"|\S.*"  # a comment, or anything else up to the end of its line
)
_QUOTE_OR_ESCAPE = re.compile(r'(?s)"|\\(.)')
_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "b": "\b"}
_MAX_FILE_BYTES = 1 << 20
_MAX_DEPTH = 3


def read_small(path: Path) -> str:
    """Give the text of one of git's or SSH's own files, or "" if there is none."""
    try:
        with path.open("rb") as file:
            return file.read(_MAX_FILE_BYTES).decode("utf-8-sig", "replace").strip()
    except (OSError, ValueError):
        return ""


@functools.lru_cache(maxsize=256)
def parse(config: str) -> Entries:
    """Give keys such as "remote.origin.url" with their values, in order."""
    entries, section = [], ""
    for item in _ITEM.finditer(config.replace("\r\n", "\n")):
        if item["section"]:
            section = item["section"].lower()
            if item["subsection"] is not None:
                section += "." + re.sub(r"\\(.)", r"\1", item["subsection"])
        elif item["key"]:
            value = _QUOTE_OR_ESCAPE.sub(lambda m: _ESCAPES.get(m[1], m[1] or ""), item["value"])
            entries.append((f"{section}.{item['key'].lower()}", value.strip()))
    return tuple(entries)


def settings_of(common_dir: Path | None) -> Entries:
    """Give the system's, the user's and then the repository's, with what they include."""
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    users = [config_home / "git/config", Path.home() / ".gitconfig"]
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        users = [Path(named)]
    paths = [Path("/etc/gitconfig"), *users, *([common_dir / "config"] if common_dir else [])]
    return tuple(entry for path in paths for entry in _with_includes(path, common_dir, {path}))


def _with_includes(
    path: Path, common_dir: Path | None, seen: set[Path], depth: int = 0
) -> Iterator[tuple[str, str]]:
    for key, value in parse(read_small(path)):
        yield key, value
        if key.startswith("include") and key.endswith(".path") and depth < _MAX_DEPTH:
            included = path.parent / os.path.expanduser(value)
            if included not in seen and _applies(key, common_dir) and os.path.isfile(included):
                seen.add(included)
                yield from _with_includes(included, common_dir, seen, depth + 1)


def _applies(key: str, common_dir: Path | None) -> bool:
    condition, _, pattern = key.removesuffix(".path").removeprefix("includeif.").partition(":")
    if not condition.startswith("gitdir"):
        return condition != "onbranch"  # a project must not change with its branch
    pattern = os.path.expanduser(pattern) + "*" * pattern.endswith("/")
    return common_dir is not None and fnmatch(common_dir.as_posix().lower(), f"*{pattern.lower()}")
