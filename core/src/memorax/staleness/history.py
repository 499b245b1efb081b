"""Questions to git. They write nothing, and a failure is an empty answer."""

import functools
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import attrs

from memorax import sdk

_SECONDS = 5
_RECENT_COMMITS = 5000
_MAIN_BRANCHES = ("origin/HEAD", "main", "master", "trunk")


def _git(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    try:
        return sdk.run_git(root, "--literal-pathspecs", *arguments, stdin=stdin, seconds=_SECONDS)
    except sdk.GitFailed:
        return b""


@functools.lru_cache(maxsize=1024)
def _settled(root: Path, *arguments: str) -> bytes:
    """For questions about commits named by their hashes, whose answers never change."""
    return _git(root, *arguments)


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def _renamed(output: bytes, path: str) -> str:
    fields = _names(output)
    return dict(zip(fields[1::3], fields[2::3], strict=False)).get(path, "")


@attrs.frozen
class History:
    root: Path
    head: str

    @classmethod
    def at(cls, root: Path, head: str) -> "History":
        return cls(root, head or _git(root, "rev-parse", "--verify", "HEAD").decode().strip())

    def _last_commit(self, path: str, *filters: str) -> str:
        log = ("log", "-1", "--format=%H", "--no-show-signature", "--no-renames", *filters)
        return _settled(self.root, *log, self.head, "--", path).decode().strip()

    def deletion_of(self, path: str) -> str:
        return self._last_commit(path, "--diff-filter=D")

    def ever_held(self, path: str, name: str = "") -> bool:
        return bool(self._last_commit(path, *["--no-textconv", f"-S{name}"] * bool(name)))

    def new_name(self, path: str) -> str:
        """Give the name that a commit, or the index, has given a file."""
        renames = ("-z", "-M", "--name-status", "--diff-filter=R")
        if staged := _renamed(_git(self.root, "diff-index", "--cached", *renames, self.head), path):
            return staged
        commit = self.deletion_of(path)
        tree = ("diff-tree", "-r", *renames, f"{commit}^", commit)
        return commit and _renamed(_settled(self.root, *tree), path)

    def content(self, commit: str, path: str) -> bytes:
        return _git(self.root, "cat-file", "blob", f"{commit}:{path}")

    def files(self) -> list[str]:
        return _names(_git(self.root, "ls-files", "-z", "-co", "--exclude-standard"))

    def files_holding(self, names: Sequence[str]) -> dict[str, set[str]]:
        """Give the files in which each name occurs as a word."""
        search = ("grep", "-I", "-z", "-o", "-w", "-F", "--untracked", "--no-color", "-f", "-")
        plain = ("-c", "grep.lineNumber=false", "-c", "grep.column=false")
        found = _git(self.root, *plain, *search, stdin="\n".join(names).encode())
        holders = defaultdict(set)
        for line in set(found.splitlines()):
            path, _, name = os.fsdecode(line).partition("\0")
            holders[name].add(path)
        return dict(holders)

    def deleted_files(self) -> frozenset[str]:
        return _deleted_files(self)

    def branch_point(self) -> str:
        """Give the last commit that HEAD shares with the main branch."""
        bases = (_git(self.root, "merge-base", self.head, main) for main in _MAIN_BRANCHES)
        return next((base.decode().strip() for base in bases if base), self.head)

    def changed_since(self, commit: str) -> list[str]:
        return _names(
            _git(self.root, "diff-index", "-z", "--name-only", "--diff-filter=AM", commit)
        )


@functools.lru_cache(maxsize=4)
def _deleted_files(history: History) -> frozenset[str]:
    log = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D")
    return frozenset(_names(_git(history.root, *log, f"-{_RECENT_COMMITS}", history.head, "--")))
