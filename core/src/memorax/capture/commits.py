"""A repository's commits as records to import."""

import re
from datetime import UTC, datetime
from pathlib import Path

from memorax.capture.cleaning import MAX_TEXT_CHARACTERS
from memorax.capture.records import Record
from memorax.settings.errors import MemoraxError
from memorax.store.memory import COMMIT, Source

# Fields end in NUL, which no message or path can hold; an empty one marks a new commit.
_FORMAT = "%x00%H%x00%at%x00%B"
_COMMIT_START = re.compile(r"(?:^|\0)\0(?=[0-9a-f]{40,64}\0)")
_SIGNATURE_TRAILER = re.compile(r"(?im)^[\w-]+-by: .*$")
_MAX_FILES = 50


def read_commits(folder: Path) -> list[Record]:
    """Give the commits behind HEAD without merges, oldest first."""
    try:
        import git
    except ImportError as error:
        raise MemoraxError("git was not found.", "install it, or put it on PATH.") from error
    try:
        with git.Repo(folder, search_parent_directories=True, expand_vars=False) as repository:
            log: bytes = repository.git.log(
                *("--no-merges", "--reverse", "--name-only", "--no-renames", "-z"),
                *("--no-show-signature", "--encoding=UTF-8", f"--format={_FORMAT}"),
                *("--ignore-missing", "HEAD", "--"),
                stdout_as_string=False,
            )
    except git.InvalidGitRepositoryError as error:
        raise MemoraxError(f"{folder} is not in a git repository.", "run this in one.") from error
    except git.GitCommandError as error:
        raise MemoraxError(f"git log failed: {error.stderr.strip()}", "see `git fsck`.") from error
    entries = _COMMIT_START.split(log.decode(errors="replace"))[1:]
    return [record for entry in entries if (record := _record(entry))]


def _record(entry: str) -> Record | None:
    commit, seconds, message, *files = entry.split("\0")
    text = _SIGNATURE_TRAILER.sub("", message).strip()[:MAX_TEXT_CHARACTERS]
    if not text:
        return None
    return Record(
        id=commit[:12],
        kind=COMMIT,
        text=text,
        created_at=datetime.fromtimestamp(int(seconds or 0), UTC),
        files=tuple(name for file in files[:_MAX_FILES] if (name := file.removeprefix("\n"))),
        source=Source(commit=commit),
    )
