"""The one way in which MemoraX runs git."""

import os
import shutil
import subprocess
from pathlib import Path

from memorax.settings.errors import Refusal

_KEPT = ("GIT_CONFIG", "GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_EXEC_PATH")
_SETTINGS = ("-c", "core.fsmonitor=false")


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
    # Inside a git hook, git's own variables may name another repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT)
    }
    environment |= {
        "LC_ALL": "C",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_NO_LAZY_FETCH": str(int(not may_fetch)),
    }
    try:
        done = subprocess.run(
            ["git", *_SETTINGS, *arguments],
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
