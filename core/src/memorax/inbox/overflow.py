"""Events that neither the disk nor a backend could take, kept in the names of empty files.

A full disk mostly still takes those. If the home takes none, the system's temporary folder may.
They hold no text: a turn is read from the client's record later. A hook that is stopped or
disabled leaves none, so nothing is caught up on that the user kept out.
"""

import base64
import contextlib
import os
import stat
import textwrap
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from memorax.settings.codec import derive_id
from memorax.settings.home import Home

_PREFIX = "missed."
_PART_CHARACTERS = 120


def _folders(home: Home) -> list[Path]:
    # Not `tempfile`, which writes to find its folder. A hook and a backend may differ in TMPDIR.
    temporary = ["/dev/shm", "/tmp", *filter(None, map(os.environ.get, ("TMPDIR", "TEMP")))]
    name = f"memorax-{derive_id(os.path.realpath(home.root))}"
    return [Path(home.run), *(Path(folder, name) for folder in dict.fromkeys(temporary))]


def _is_ours(folder: Path) -> bool:
    status = folder.lstat()
    is_private = os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
    return stat.S_ISDIR(status.st_mode) and is_private


def leave(home: Home, name: str, content: bytes) -> None:
    parts = textwrap.wrap(base64.b32encode(zlib.compress(content)).decode(), _PART_CHARACTERS)
    for folder in _folders(home):
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, exist_ok=True)
            if _is_ours(folder):
                for number, part in enumerate(parts):
                    (folder / f"{_PREFIX}{name}.{number:03}.{len(parts)}.{part}").touch(mode=0o600)
                return


def take(home: Home) -> Iterator[tuple[str, bytes]]:
    """Give each event's name and content. Its files go when the next is asked for."""
    for folder in _folders(home):
        events: defaultdict[str, list[Path]] = defaultdict(list)
        with contextlib.suppress(OSError):
            for path in sorted(folder.glob(f"{_PREFIX}*")) if _is_ours(folder) else ():
                events[path.name.removeprefix(_PREFIX).rsplit(".", 3)[0]].append(path)
        for name, paths in events.items():
            if len(paths) == int(paths[0].name.split(".")[-2]):  # else a hook is still at it
                encoded = "".join(path.suffix[1:] for path in paths)
                yield name, zlib.decompress(base64.b32decode(encoded))
                for path in paths:
                    path.unlink()
