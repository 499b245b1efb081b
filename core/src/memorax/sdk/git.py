"""The one way in which MemoraX runs git.

An unpacked archive brings its `.git` along, so nothing that a repository's settings name is run.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from memorax.settings.errors import Refusal

_KEPT = ("GIT_CONFIG", "GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_EXEC_PATH")
_SETTINGS = {
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    # A submodule has settings of its own.
    "submodule.recurse": "false",
    "status.submoduleSummary": "false",
    "diff.submodule": "short",
}
_NO_SUBMODULES = "--ignore-submodules=dirty"
_FLAGS = {
    "diff": ("--no-ext-diff", _NO_SUBMODULES),
    **dict.fromkeys(("status", "diff-index", "diff-files"), (_NO_SUBMODULES,)),
}
# The settings that name a program, with what stands in for it. The user's own go too, since a
# filter such as Git LFS runs what the repository's settings tell it to.
_PROGRAMS = {
    r"filter\..*\.(?:clean|smudge|process)|(?:hook\..*\.|core\.alternaterefs)command": "",
    r"filter\..*\.required|gpg\.(?:.*\.)?program|merge\..*\.driver": "false",
    r"diff\..*\.textconv": "cat",
}
_OF_FETCH = re.compile(
    r"(?i)(?:core\.(?:sshcommand|gitproxy|askpass)|credential\.(?:.*\.)?helper"
    r"|remote\..*\.(?:uploadpack|vcs))"
)


class GitFailed(Refusal):
    """`status` is git's own, or None if it did not run or was too slow."""

    def __init__(self, folder: Path, cause: str, status: int | None = None) -> None:
        super().__init__(f"git failed in {folder}: {cause}", "check that `git status` works there.")
        self.cause, self.status = cause, status


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    seconds: float | None = 120,
    may_fetch: bool = False,
) -> bytes:
    """Give what a reading command of git prints, or raise `GitFailed`.

    It takes no lock that the agent's own git could meet, and speaks English. Only with `may_fetch`
    does a partial clone ask its remote for what it lacks.
    """
    keys = _listed(folder, seconds)
    settings = _SETTINGS | {
        key: harmless
        for key in keys
        for pattern, harmless in _PROGRAMS.items()
        if re.fullmatch(pattern, key)
    }
    if any("=" in key for key in settings):
        raise GitFailed(folder, "a filter or driver with = in its name cannot be switched off.")
    is_partial = any(key.endswith((".promisor", ".partialclone")) for key in keys)
    fetches = may_fetch and is_partial and not _fetches_its_own_way(folder, seconds)
    options = [part for key, value in settings.items() for part in ("-c", f"{key}={value}")]
    return _run(folder, [*options, *_with_flags(arguments)], stdin, seconds, fetches=fetches)


def _listed(folder: Path, seconds: float | None, *options: str) -> list[str]:
    listing = _run(folder, ["config", "-z", "--name-only", *options, "--list"], b"", seconds)
    return os.fsdecode(listing).split("\0")


def _fetches_its_own_way(folder: Path, seconds: float | None) -> bool:
    fields = _listed(folder, seconds, "--show-scope")
    pairs = zip(fields[::2], fields[1::2], strict=False)
    return any(scope in ("local", "worktree") and _OF_FETCH.fullmatch(key) for scope, key in pairs)


def _with_flags(arguments: tuple[str, ...]) -> tuple[str, ...]:
    for at, word in enumerate(arguments):
        if not word.startswith("-") and arguments[at - 1 : at] != ("-c",):
            return (*arguments[: at + 1], *_FLAGS.get(word, ()), *arguments[at + 1 :])
    return arguments


def _run(
    folder: Path,
    arguments: list[str],
    stdin: bytes,
    seconds: float | None,
    *,
    fetches: bool = False,
) -> bytes:
    # Inside a git hook, git's own variables may name another repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or (name.startswith(_KEPT) and name != "GIT_CONFIG")
    }
    environment |= {
        "LC_ALL": "C",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_NO_LAZY_FETCH": str(int(not fetches)),
        "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file" if fetches else "none",
    }
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            input=stdin,
            capture_output=True,
            timeout=seconds,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        if not shutil.which("git"):
            raise GitFailed(folder, "git was not found. Install it, or put it on PATH.") from error
        raise GitFailed(folder, str(error)) from error
    if done.returncode:
        raise GitFailed(folder, done.stderr.decode(errors="replace").strip(), done.returncode)
    return done.stdout
