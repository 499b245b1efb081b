"""Read a repository's commits and files, and turn refs and dates into commits.

Only commit hashes reach git's command line as revisions. A date is in local time, and picks a
commit on the current branch's first-parent line. A ref wins over a date of the same spelling.
"""

import io
import os
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path

import attrs

from memorax import sdk

_FILE_MODES = ("100644", "100755")
_AGO = re.compile(r"(\d{1,4})[ .](hour|day|week|month|year)s?[ .]ago")
_HOURS = {"hour": 1, "day": 24, "week": 24 * 7, "month": 24 * 30, "year": 24 * 365}


@attrs.frozen
class Commit:
    hash: str
    parent: str
    """The first one. Empty for a root commit."""
    date: str
    author: str
    subject: str


@attrs.frozen
class Difference:
    old_path: str
    """Empty for a new file."""
    path: str
    """Empty for a deleted file."""


def output_or_nothing(root: Path, *arguments: str) -> bytes:
    """Run a command whose failure means "there is none". Git that does not run is still refused."""
    try:
        return sdk.run_git(root, *arguments)
    except sdk.GitFailed as failure:
        if failure.status is None:
            raise
        return b""


def fields(output: bytes) -> list[str]:
    return [os.fsdecode(field) for field in output.split(b"\0")[:-1]]


class NoHistory(sdk.Refusal):
    pass


class Repository:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.head = self._hash("HEAD")
        if self.head:
            return
        if self._word("rev-parse", "--git-dir"):
            raise NoHistory(f"{root} has no commits yet.", "make a first commit.")
        raise NoHistory(f"{root} is not a git repository.", "run `git init` and commit.")

    def _word(self, *arguments: str) -> str:
        return output_or_nothing(self._root, *arguments).decode(errors="replace").strip()

    def _hash(self, ref: str) -> str:
        if not ref.isprintable():
            return ""
        found = self._word("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        return found if found.isalnum() else ""

    def commit_at(self, when: str, time_of_day: time = time.min) -> str:
        """Give the commit for a ref or a date; nothing for a date before the first commit."""
        if found := self._hash(when):
            return found
        # Git's own reading of dates takes any word, a mistyped branch too, for "now".
        try:
            moment = _moment(when, time_of_day).astimezone()
        except (ValueError, OverflowError):
            raise sdk.Refusal(
                f"{when!r} is neither a commit nor a date.",
                "give a branch, a tag, a hash, a date such as 2025-01-31, or '2 weeks ago'.",
            ) from None
        before = f"--min-age={max(int(moment.timestamp()), 0)}"
        return self._word("rev-list", "-1", "--first-parent", before, self.head, "--")

    def fork_point(self, commit: str) -> str:
        return commit and (self._word("merge-base", commit, self.head) or commit)

    def _tree(self, commit: str) -> str:
        return commit or self._word("hash-object", "-t", "tree", "--stdin")

    def files(self, commit: str) -> list[str]:
        entries = fields(sdk.run_git(self._root, "ls-tree", "-rz", commit))
        return [entry.partition("\t")[2] for entry in entries if entry.startswith(_FILE_MODES)]

    def read(self, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
        """Give those of the files that the commit has."""
        paths = [path for path in paths if commit and path and not re.search(r"[\r\n]", path)]
        asked = os.fsencode("".join(f"{commit}:{path}\n" for path in paths))
        output = io.BytesIO(sdk.run_git(self._root, "cat-file", "--batch", stdin=asked))
        found = {}
        for path in paths:
            if header := re.fullmatch(rb"\w+ (\w+) (\d+)\n", output.readline()):
                content = output.read(int(header[2]) + 1)[:-1]
                if header[1] == b"blob":
                    found[path] = content
        return found

    def touched_since(self, commit: str) -> list[str]:
        """Give the files that differ in the work tree, with the untracked ones."""
        trees = self._tree(commit), self.head
        committed = sdk.run_git(self._root, "diff-tree", "-r", "-z", "--name-only", *trees, "--")
        # Not `git diff`, which rewrites the index and so can collide with the agent's own git.
        status = sdk.run_git(self._root, "status", "--porcelain", "-z", "-uall", "--no-renames")
        return sorted({*fields(committed), *(entry[3:] for entry in fields(status))})

    def differences(self, commit: Commit) -> list[Difference]:
        trees = self._tree(commit.parent), commit.hash
        output = sdk.run_git(
            self._root, "diff-tree", "-r", "-z", "-M", "--name-status", *trees, "--"
        )
        rest = iter(fields(output))
        found = []
        for status in rest:
            old_path = next(rest)
            path = next(rest) if status.startswith("R") else old_path
            found.append(Difference(old_path * (status != "A"), path * (status != "D")))
        return found

    def log(self, start: str, path: str, limit: int) -> list[Commit]:
        """Give the commits that changed a file, newest first."""
        output = sdk.run_git(
            self._root,
            *("--literal-pathspecs", "rev-list", "--topo-order", "--no-merges"),
            *(f"--max-count={limit}", "--format=%x00%H%x00%P%x00%aI%x00%an%x00%s%x00"),
            *("--encoding=UTF-8", start, "--", path),
        )
        parts = output.decode(errors="replace").split("\0")
        return [Commit(*parts[first : first + 5]) for first in range(1, len(parts), 6)]


def _moment(when: str, time_of_day: time) -> datetime:
    now = datetime.now().astimezone()
    if ago := _AGO.fullmatch(when):
        return now - timedelta(hours=int(ago[1]) * _HOURS[ago[2]])
    if when in ("today", "yesterday"):
        return datetime.combine(now.date() - timedelta(days=when == "yesterday"), time_of_day)
    if len(when) == len("2025-01-31"):
        return datetime.combine(date.fromisoformat(when), time_of_day)
    return datetime.fromisoformat(when)
