"""The host behind a name in `~/.ssh/config`. `ssh -G` would run the commands of `Match exec`."""

import glob
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from memorax.scope.git_config import read_small

_LINE = re.compile(r"(?im)^[ \t]*(host|match|hostname|include)[ \t=]+([^#\n]*)")
_MAX_DEPTH = 3


def real_host(name: str) -> str:
    """As in SSH, the first `HostName` that applies holds."""
    found = next(_host_names(Path.home() / ".ssh/config", name, 0), name)
    return found.replace("%h", name).lower()


def _host_names(path: Path, name: str, depth: int) -> Iterator[str]:
    applies = True
    for keyword, rest in _LINE.findall(read_small(path)):
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', rest)]
        match keyword.lower(), words:
            case "host", _:
                applies = _fits(name, words)
            case "match", [criterion, patterns] if criterion.lower() in ("host", "originalhost"):
                applies = _fits(name, patterns.split(","))
            case "match", _:
                applies = words == ["all"]
            case "hostname", [host] if applies:
                yield host
            case "include", _ if applies and depth < _MAX_DEPTH:
                for word in words:
                    for each in sorted(
                        glob.glob(str(Path.home() / ".ssh" / os.path.expanduser(word)))
                    ):
                        yield from _host_names(Path(each), name, depth + 1)


def _fits(name: str, patterns: list[str]) -> bool:
    fitting = [each for each in patterns if fnmatchcase(name, each.lower().removeprefix("!"))]
    return bool(fitting) and not any(each.startswith("!") for each in fitting)
