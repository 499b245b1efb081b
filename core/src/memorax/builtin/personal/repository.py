"""Ask git which personal files are tracked or ignored, and cache the answer."""

import os
from pathlib import Path

import attrs

from memorax import sdk

BUNDLE = ".repo_memory"
PROFILE_FOLDER = f"{BUNDLE}/user-profile"
PROCEDURE_FOLDER = f"{BUNDLE}/procedure-memory"
_FOLDERS = (PROFILE_FOLDER, PROCEDURE_FOLDER)
_GIT_SECONDS = 10


@attrs.frozen
class Listing:
    tracked: frozenset[str]
    """Case-folded, since a file system may take `.Repo_Memory` for the same folder."""
    ignored: frozenset[str]


@attrs.frozen
class _Answer:
    depends_on: list[Path]
    stamps: list[object]
    listing: Listing


_answers: dict[Path, _Answer] = {}


def listing(root: Path) -> Listing:
    """Ask git only if something that decides its answer has changed."""
    known = _answers.get(root)
    if known and known.stamps == [_stamp(path) for path in known.depends_on]:
        return known.listing
    depends_on = _deciding_paths(root)
    stamps = [_stamp(path) for path in depends_on]
    tracked = _git(root, "ls-files", "-z", "--", f":(icase){BUNDLE}")
    ignored = _git(root, "ls-files", "-zoi", "--exclude-standard", "--", *_FOLDERS)
    found = Listing(frozenset(tracked.casefold().split("\0")), frozenset(ignored.split("\0")))
    _answers[root] = _Answer(depends_on, stamps, found)
    return found


def _deciding_paths(root: Path) -> list[Path]:
    user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    own = ("--git-path", "index", "--git-path", "info/exclude", "--git-path", "config")
    excludes = ("--path", "--default", str(user / "ignore"), "--get", "core.excludesFile")
    names = [
        *_git(root, "rev-parse", *own).splitlines(),
        *_git(root, "config", *excludes).splitlines(),
        *(f"{folder}/.gitignore" for folder in (".", BUNDLE, *_FOLDERS)),
        *_FOLDERS,
    ]
    return [*(root / name for name in names), user / "config", Path.home() / ".gitconfig"]


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
        names = sorted(os.listdir(path)) if path.is_dir() else None
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, names


def _git(folder: Path, *arguments: str) -> str:
    return os.fsdecode(sdk.run_git(folder, *arguments, seconds=_GIT_SECONDS))
