"""Look up indexed paths, to find the file that an import names."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from memorax_code.graph.settings import Settings
from memorax_code.languages.language import Files

_T = TypeVar("_T")


class FileIndex:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._read: dict[Hashable, object] = {}
        self._by_tail: defaultdict[str, set[str]] = defaultdict(set)
        self._by_folder: defaultdict[str, set[str]] = defaultdict(set)

    def remembered(self, read: Callable[[str, Files], _T], path: str) -> _T:
        if (read, path) not in self._read:
            self._read[read, path] = read(path, self)
        return cast("_T", self._read[read, path])

    def forget_settings(self) -> None:
        self._read.clear()

    def add(self, path: str) -> None:
        for paths in self._homes(path):
            paths.add(path)

    def remove(self, path: str) -> None:
        for paths in self._homes(path):
            paths.discard(path)

    def _homes(self, path: str) -> list[set[str]]:
        segments = path.split("/")
        tails = (self._by_tail["/".join(segments[n:])] for n in range(len(segments)))
        return [self._by_folder["/".join(segments[:-1])], *tails]

    def __contains__(self, path: str) -> bool:
        return path in self._by_tail.get(path, ())

    def ending(self, tail: str) -> list[str]:
        return sorted(self._by_tail.get(tail, ()))

    def in_folder(self, folder: str) -> list[str]:
        return sorted(self._by_folder.get(folder, ()))

    def folders_ending(self, tail: str) -> list[str]:
        ending = f"/{tail}"
        return sorted(
            folder
            for folder, paths in self._by_folder.items()
            if paths and (folder.endswith(ending) or folder == tail)
        )
