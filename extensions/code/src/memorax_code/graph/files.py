"""The indexed paths, arranged for finding the file that an import names."""

import posixpath
from collections import defaultdict


class FileIndex:
    def __init__(self) -> None:
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._by_folder: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, path: str) -> None:
        folder, name = posixpath.split(path)
        self._by_name[name].add(path)
        self._by_folder[folder].add(path)

    def remove(self, path: str) -> None:
        folder, name = posixpath.split(path)
        self._by_name[name].discard(path)
        self._by_folder[folder].discard(path)

    def __contains__(self, path: str) -> bool:
        return path in self._by_name.get(posixpath.basename(path), ())

    def ending(self, tail: str) -> list[str]:
        paths = self._by_name.get(posixpath.basename(tail), ())
        ending = f"/{tail}"
        return sorted(path for path in paths if path.endswith(ending) or path == tail)

    def in_folder(self, folder: str) -> list[str]:
        return sorted(self._by_folder.get(folder, ()))

    def folders_ending(self, tail: str) -> list[str]:
        ending = f"/{tail}"
        return sorted(
            folder
            for folder, paths in self._by_folder.items()
            if paths and (folder.endswith(ending) or folder == tail)
        )
