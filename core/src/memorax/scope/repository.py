"""What a git repository's own files say about it. Nothing is written."""

import functools
import os
import re
from pathlib import Path

import attrs

from memorax import sdk
from memorax.scope import remotes
from memorax.scope.git_config import Entries, read_small, settings_of

_HEAD = re.compile(r"ref: (refs/\S+)|([0-9a-f]{40}|[0-9a-f]{64})")


@attrs.frozen(kw_only=True)
class Repository:
    git_dir: Path
    common_dir: Path
    """Shared by all worktrees."""
    stamp: str
    """Tells this repository from an earlier one at the same path."""
    remote: str
    """Normalised; empty without a remote on another machine."""
    settings: Entries
    cloned_from: Path | None
    """The remote, if it is a folder on this machine."""

    def all_remotes(self) -> list[str]:
        """Give every spelling of all that it fetches from or pushes to."""
        urls = [*remotes.remote_urls(self.settings), *remotes.remote_urls(self.settings, "pushurl")]
        return [
            name
            for _, url in urls
            for key in ("insteadof", "pushinsteadof")
            for name in remotes.spellings(url, self.settings, key)
        ]

    def was_cloned(self) -> bool:
        return "\tclone: " in read_small(self.common_dir / "logs" / "HEAD").partition("\n")[0]

    def head(self) -> tuple[str, str]:
        """Give branch and commit; either may be empty."""
        found = _HEAD.fullmatch(read_small(self.git_dir / "HEAD"))
        if not found or not (ref := found[1]):
            return "", found[2] if found else ""
        if ref.endswith("/.invalid"):  # the reftable format leaves this placeholder in HEAD
            lists = (folder / "reftable/tables.list" for folder in (self.git_dir, self.common_dir))
            return _head_by_git(self.git_dir, *map(read_small, lists))
        commit = read_small(self.common_dir / ref)
        if not commit:
            packed = read_small(self.common_dir / "packed-refs")
            line = re.search(rf"(?m)^(\w+) {re.escape(ref)}$", packed)
            commit = line[1] if line else ""
        return ref.removeprefix("refs/heads/"), commit


@functools.lru_cache(maxsize=64)
def _head_by_git(git_dir: Path, *version: str) -> tuple[str, str]:
    def ask(*arguments: str) -> str:
        try:
            return os.fsdecode(sdk.run_git(git_dir, "--git-dir=.", *arguments, seconds=2)).strip()
        except sdk.GitFailed:
            return ""

    branch = ask("symbolic-ref", "-q", "HEAD").removeprefix("refs/heads/")
    return branch, ask("rev-parse", "-q", "--verify", "HEAD")


def read_repository(dot_git: Path) -> Repository | None:
    """Read a `.git` folder or file, or a bare repository. None if it is absent or damaged."""
    git_dir = dot_git
    if dot_git.is_file():
        git_dir = dot_git.parent / read_small(dot_git).removeprefix("gitdir:").strip()
    if not _HEAD.fullmatch(read_small(git_dir / "HEAD")):
        return None
    common_dir = (git_dir / read_small(git_dir / "commondir")).resolve()
    if not (common_dir / "objects").is_dir():
        return None
    settings = settings_of(common_dir)
    remote = remotes.name_of(url := remotes.main_url(settings), settings)
    url = remotes.rewritten(url, settings)
    is_local = url and not remote and "@" not in url
    return Repository(
        git_dir=git_dir,
        common_dir=common_dir,
        stamp=_stamp(common_dir),
        remote=remote,
        settings=settings,
        cloned_from=common_dir.parent / url.removeprefix("file://") if is_local else None,
    )


def _stamp(common_dir: Path) -> str:
    # Git writes `description` once, at init or clone. Inodes are reused too readily to come first.
    try:
        return str((common_dir / "description").stat().st_mtime_ns)
    except OSError:
        return f"inode {(common_dir / 'objects').stat().st_ino}"
