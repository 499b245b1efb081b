"""What is on disk at a folder."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.scope.repository import Repository, read_repository


@attrs.frozen(kw_only=True)
class Place:
    folder: Path
    root: Path
    """The top of the work tree or, outside one, the folder itself."""
    repository: Repository | None = None
    damaged: bool = False
    """There is a `.git` at `root`, but it cannot be read."""
    gone: bool = False
    projectless: bool = False
    former_remote: str = ""
    """Of the repository that was here, if the folder is gone and a client's record tells."""

    @property
    def main_root(self) -> Path:
        """The root of the main work tree, if this is a linked one."""
        common_dir = self.repository and self.repository.common_dir
        return common_dir.parent if common_dir and common_dir.name == ".git" else self.root

    @property
    def remote(self) -> str:
        return self.repository.remote if self.repository else self.former_remote

    @property
    def notice(self) -> str:
        if not self.damaged:
            return ""
        return (
            f"{self.root / '.git'} is damaged, so this folder has a memory of its own "
            "until it is repaired."
        )


def relative_name(file: Path, root: Path) -> str:
    """Name a file so that it means the same in every checkout."""
    for path in (Path(os.path.normpath(file)), Path(os.path.realpath(file))):
        if path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return file.as_posix()


def read_place(folder: Path, *, projectless: bool = False) -> Place:
    folder = Path(os.path.realpath(folder))
    if not os.path.isdir(folder):
        return Place(folder=folder, root=folder, gone=True, projectless=projectless)
    for root in (folder, *folder.parents):
        dot_git = root / ".git"
        if os.path.lexists(dot_git):
            if holds_the_home(root) and not _tracks(root, folder):
                break
            if repository := read_repository(dot_git):
                return Place(folder=folder, root=root, repository=repository)
            # Sandboxes leave an empty `.git` in folders such as /tmp; it claims nothing below.
            if root == folder or not _is_empty_folder(dot_git):
                return Place(folder=folder, root=root, damaged=True, projectless=projectless)
    return Place(folder=folder, root=folder, projectless=projectless)


def enclosing(place: Place) -> Iterator[Place]:
    """Give the repositories around a place, of which it is a submodule or a vendored part.

    One that holds the home counts only for plain folders: it may be a project, or just dotfiles.
    """
    for folder in place.root.parents:
        if os.path.lexists(folder / ".git") and not (place.repository and holds_the_home(folder)):
            yield read_place(folder)


def holds_the_home(root: Path) -> bool:
    return Path(os.path.realpath(Path.home())).is_relative_to(root)


def _tracks(root: Path, folder: Path) -> bool:
    """A repository of dotfiles has only the folders with a file of its own, not all of the home."""
    repository = read_repository(root / ".git")
    if folder == root or not repository:
        return folder == root
    try:
        version = (repository.git_dir / "index").stat().st_mtime_ns
    except OSError:
        return False
    return _has_tracked_files(folder, version)


@functools.lru_cache(maxsize=256)
def _has_tracked_files(folder: Path, version: int) -> bool:
    try:
        return bool(sdk.run_git(folder, "ls-files", "-z", seconds=2))
    except sdk.GitFailed:
        return False


def _is_empty_folder(path: Path) -> bool:
    try:
        return not os.listdir(path)
    except OSError:
        return False
