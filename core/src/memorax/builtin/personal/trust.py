"""Decide whether a file is the user's own, or may have come with a clone or an archive."""

import os
from pathlib import Path, PurePosixPath

from memorax import sdk
from memorax.builtin.personal import repository

NOT_IGNORED = "git does not ignore it (write `*` into .repo_memory/.gitignore)"


def linked(root: Path, name: str) -> str:
    """Give the reason, if the way to a file leads through a symlink."""
    for step in _steps(name):
        if os.path.islink(root / step):
            return f"{step} is a symlink"
    return ""


def distrust(root: Path, name: str) -> str:
    """Give the reason not to trust a repository's file, or nothing."""
    if reason := linked(root, name):
        return reason
    try:
        listing = repository.listing(root)
    except sdk.GitFailed as error:
        cause = error.cause.partition("\n")[0]
        return f"git cannot tell whether it is tracked ({cause})"
    if name.casefold() in listing.tracked:
        return "git tracks it (`git rm --cached` ends that)"
    for folder in _steps(name)[1:]:
        if folder.casefold() in listing.tracked or os.path.lexists(root / folder / ".git"):
            return f"{folder} is a submodule or another repository"
    return "" if name in listing.ignored else NOT_IGNORED


def _steps(name: str) -> list[str]:
    return [name, *map(str, PurePosixPath(name).parents[:-1])]
