"""Apply `.gitignore` rules, inside a repository or outside one.

Paths are relative, and a folder's ends in a slash.
"""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pathspec

from memorax import sdk


def _git(root: Path, *arguments: str, paths: Sequence[str] = ()) -> str:
    # The dot keeps a leading colon from being read as pathspec magic.
    stdin = os.fsencode("".join(f"./{path.rstrip('/')}\0" for path in paths))
    try:
        # A sparse, partial clone may lack the trees and rules that a listing needs.
        return os.fsdecode(sdk.run_git(root, *arguments, stdin=stdin))
    except sdk.GitFailed as failure:
        if failure.status == 1:  # check-ignore: nothing is ignored
            return ""
        cause = failure.cause.partition("\n")[0]
        raise sdk.Refusal(
            f"git cannot list {root} ({cause}).", "check `git status` there."
        ) from failure


class GitRules:
    def __init__(self, root: Path) -> None:
        self._root = root
        exclude = _git(root, "rev-parse", "--git-path", "info/exclude").removesuffix("\n")
        self.files = [root / exclude]
        """Where rules are, besides `.gitignore` files."""
        self._kept: set[str] = set()
        for path in _git(root, "ls-files", "-z", "-co", "--exclude-standard").split("\0"):
            while path and path not in self._kept:
                self._kept.add(path)
                path = path[: path.rfind("/", 0, -1) + 1]

    def kept(self, paths: Sequence[str]) -> list[str]:
        # What git did not list may also be an empty folder, or a moment old.
        unlisted = [path for path in paths if path not in self._kept]
        answer = unlisted and _git(self._root, "check-ignore", "-z", "--stdin", paths=unlisted)
        ignored = {path.removeprefix("./") for path in (answer or "").split("\0")}
        return [path for path in paths if path.rstrip("/") not in ignored]


class FolderRules:
    """For a folder that is no repository."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.files: list[Path] = []
        self._specs: dict[PurePosixPath, pathspec.GitIgnoreSpec] = {}

    def kept(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if not self._is_ignored(path)]

    def _is_ignored(self, path: str) -> bool:
        for folder in PurePosixPath(path).parents:
            below = path.removeprefix(f"{folder}/")
            if (verdict := self._spec(folder).check_file(below).include) is not None:
                return verdict
        return False

    def _spec(self, folder: PurePosixPath) -> pathspec.GitIgnoreSpec:
        if folder not in self._specs:
            text = rule_text(self._root / folder / ".gitignore").decode("utf-8-sig", "replace")
            lines = filter(_is_pattern, text.splitlines())
            self._specs[folder] = pathspec.GitIgnoreSpec.from_lines(lines)
        return self._specs[folder]


def _is_pattern(line: str) -> bool:
    try:
        pathspec.GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def rule_text(file: Path) -> bytes:
    with contextlib.suppress(OSError):
        if file.is_file():
            return file.read_bytes()
    return b""


def rules_for(root: Path) -> GitRules | FolderRules:
    dot_git = root / ".git"
    is_repository = dot_git.is_file() or (dot_git / "HEAD").exists()
    return GitRules(root) if is_repository else FolderRules(root)
