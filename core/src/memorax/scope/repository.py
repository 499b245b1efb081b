"""What a git repository's own files say about it. Runs no git and writes nothing."""

import re
from pathlib import Path

import attrs

from memorax.scope import remotes

_HEAD = re.compile(r"ref: (refs/\S+)|([0-9a-f]{40}|[0-9a-f]{64})")
_MAX_FILE_BYTES = 1 << 20


@attrs.frozen(kw_only=True)
class Repository:
    git_dir: Path
    common_dir: Path
    """Shared by all worktrees."""
    stamp: str
    """Tells this repository from an earlier one at the same path."""
    remote: str
    """Normalised; empty without a remote on another machine."""
    all_remotes: tuple[str, ...]
    cloned_from: Path | None
    """The remote, if it is a folder on this machine."""

    def was_cloned(self) -> bool:
        return "\tclone: " in _read(self.common_dir / "logs" / "HEAD").partition("\n")[0]

    def head(self) -> tuple[str, str]:
        """Give branch and commit; either may be empty."""
        found = _HEAD.fullmatch(_read(self.git_dir / "HEAD"))
        if not found or not (ref := found[1]):
            return "", found[2] if found else ""
        commit = _read(self.common_dir / ref)
        if not commit:
            packed = _read(self.common_dir / "packed-refs")
            line = re.search(rf"(?m)^(\w+) {re.escape(ref)}$", packed)
            commit = line[1] if line else ""
        # The reftable format leaves this placeholder in HEAD.
        return "" if ref.endswith("/.invalid") else ref.removeprefix("refs/heads/"), commit


def read_repository(dot_git: Path) -> Repository | None:
    """Read a `.git` folder or file, or a bare repository. None if it is absent or damaged."""
    git_dir = dot_git
    if dot_git.is_file():
        git_dir = dot_git.parent / _read(dot_git).removeprefix("gitdir:").strip()
    if not _HEAD.fullmatch(_read(git_dir / "HEAD")):
        return None
    common_dir = (git_dir / _read(git_dir / "commondir")).resolve()
    if not (common_dir / "objects").is_dir():
        return None
    urls = remotes.remote_urls(_read(common_dir / "config"))
    url = remotes.main_url(urls)
    remote = remotes.normalise(url)
    is_local = url and not remote and "@" not in url
    return Repository(
        git_dir=git_dir,
        common_dir=common_dir,
        stamp=_stamp(common_dir),
        remote=remote,
        all_remotes=tuple(map(remotes.normalise, urls.values())),
        cloned_from=common_dir.parent / url.removeprefix("file://") if is_local else None,
    )


def _stamp(common_dir: Path) -> str:
    # Git writes `description` once, at init or clone. Inodes are reused too readily to come first.
    try:
        return str((common_dir / "description").stat().st_mtime_ns)
    except OSError:
        return f"inode {(common_dir / 'objects').stat().st_ino}"


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_FILE_BYTES).decode("utf-8-sig", "replace").strip()
    except (OSError, ValueError):
        return ""
