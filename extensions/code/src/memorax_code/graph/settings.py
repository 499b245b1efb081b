"""Read a project's build settings on demand, and notice when what was read has changed."""

import os
from pathlib import Path

from memorax_code.indexer.stamps import Stamp, lasting_stamp, stamp_of

_MAX_BYTES = 1 << 20


class Settings:
    """Paths start at the root, and nothing outside it is read. Without a root, nothing exists."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root and Path(os.path.realpath(root))
        self._stamps: dict[str, Stamp | None] = {}

    def text(self, path: str) -> str:
        try:
            if (file := self._watched(path)) and file.is_file():
                with file.open("rb") as stream:
                    return stream.read(_MAX_BYTES).decode("utf-8-sig", errors="replace")
        except (OSError, ValueError):
            pass
        return ""

    def subfolders(self, folder: str) -> list[str]:
        try:
            if path := self._watched(folder):
                with os.scandir(path) as entries:
                    return sorted(e.name for e in entries if e.is_dir(follow_symlinks=False))
        except (OSError, ValueError):
            pass
        return []

    def have_changed(self) -> bool:
        """Whether anything that was read may differ now. Each change is reported once."""
        if all(stamp_of(path) == stamp for path, stamp in self._stamps.items()):
            return False
        self._stamps.clear()
        return True

    def _watched(self, path: str) -> Path | None:
        if not self._root:
            return None
        real = Path(os.path.realpath(full := str(self._root / path)))
        if not real.is_relative_to(self._root):
            return None
        for each in (full, str(real)):
            self._stamps.setdefault(each, stamp_of(each) and lasting_stamp(each))
        return real
