"""A repository's commits as records to import."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from memorax import sdk
from memorax.api.records import Record, Source
from memorax.settings.errors import MemoraxError
from memorax.store.memory import COMMIT
from memorax.text.standard_input import MAX_TEXT_CHARACTERS

# Fields end in NUL, which no message or path can hold; an empty one marks a new commit.
_DETAILS = ("--name-only", "--no-renames", "-z", "--format=%x00%H%x00%at%x00%B")
_BEHIND_HEAD = ("--no-merges", "--reverse", "--ignore-missing", "HEAD")
_COMMIT_START = re.compile(r"(?:^|\0)\0(?=[0-9a-f]{40,64}\0)")
_SIGNATURE_TRAILER = re.compile(r"(?im)^[\w-]+-by: .*$")
_MAX_FILES = 50
_UNATTENDED_SECONDS = 120


def commit_id(commit: str) -> str:
    return commit[:12]


def read_commits(folder: Path, since: datetime | None = None) -> list[Record]:
    """Give the commits behind HEAD without merges, oldest first."""
    return _records(_log(folder, *_DETAILS, *_BEHIND_HEAD, unattended=False), since)


def list_commits(folder: Path, since: datetime | None = None) -> list[str]:
    """Give just the hashes of those, which takes git a fraction of the time."""
    lines = map(str.split, _log(folder, "--format=%H %at", *_BEHIND_HEAD).splitlines())
    return [commit for commit, *seconds in lines if _is_since("".join(seconds), since)]


def read_listed(folder: Path, commits: Sequence[str]) -> list[Record]:
    return _records(_log(folder, *_DETAILS, "--no-walk=unsorted", *commits), None)


def _log(folder: Path, *arguments: str, unattended: bool = True) -> str:
    log = ("-c", "diff.relative=false", "log", "--no-show-signature", "--encoding=UTF-8")
    seconds = _UNATTENDED_SECONDS if unattended else None
    try:
        output = sdk.run_git(
            folder, *log, *arguments, "--", seconds=seconds, may_fetch=not unattended
        )
    except sdk.GitFailed as error:
        if "not a git repository" in error.cause:
            raise MemoraxError(
                f"{folder} is not in a git repository.", "run this in one."
            ) from None
        raise
    return output.decode(errors="replace")


def _is_since(seconds: str, since: datetime | None) -> bool:
    # Git's --since goes by the committer's date, and a memory bears the author's.
    return since is None or int(seconds or 0) >= since.timestamp()


def _records(log: str, since: datetime | None) -> list[Record]:
    return [record for entry in _COMMIT_START.split(log)[1:] if (record := _record(entry, since))]


def _record(entry: str, since: datetime | None) -> Record | None:
    commit, seconds, message, *files = entry.split("\0")
    text = _SIGNATURE_TRAILER.sub("", message).strip()[:MAX_TEXT_CHARACTERS]
    if not (text and _is_since(seconds, since)):
        return None
    return Record(
        id=commit_id(commit),
        kind=COMMIT,
        text=text,
        created_at=datetime.fromtimestamp(int(seconds or 0), UTC),
        files=tuple(name for file in files[:_MAX_FILES] if (name := file.removeprefix("\n"))),
        source=Source(commit=commit),
    )
