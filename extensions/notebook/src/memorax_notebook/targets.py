"""The target of a link, read from ID, PATH or PATH:NAME."""

import os
from pathlib import Path

import attrs

from memorax import sdk


@attrs.frozen
class Target:
    id: str = ""
    """Or its beginning."""
    path: str = ""
    """Relative to the project's root, or absolute outside it."""
    name: str = ""

    @property
    def kind(self) -> sdk.LinkKind:
        if self.name:
            return sdk.LinkKind.SYMBOL
        return sdk.LinkKind.FILE if self.path else sdk.LinkKind.MEMORY

    def __str__(self) -> str:
        return f"{self.path}:{self.name}" if self.name else self.path or self.id


def read_target(typed: str, folder: Path, root: Path) -> Target:
    """A word that names nothing on disk, and has neither a slash nor a dot, is an id."""
    if not typed.strip():
        raise sdk.Refusal("the target is empty.", "give an id, a path or PATH:NAME.")
    path = typed.partition(":")[0]
    is_on_disk = any(os.path.lexists(folder / each) for each in (typed, path))
    if is_on_disk or "/" in path or "." in path:
        return read_place(typed, folder, root)
    return Target(id=typed)


def read_place(typed: str, folder: Path, root: Path) -> Target:
    if not (typed and typed.isprintable()):
        raise sdk.Refusal(f"{typed[:50]!r} is no path.", "give PATH or PATH:NAME.")
    path, _, name = (typed, "", "") if os.path.lexists(folder / typed) else typed.partition(":")
    name = name.replace("::", ".").removesuffix("()")
    if ":" in name or name.isdigit():
        raise sdk.Refusal(
            f"{name[:50]!r} is no name.", "after the colon, name a function or class: lines move."
        )
    spellings = (Path(os.path.normpath(folder / path)), Path(os.path.realpath(folder / path)))
    inside = (each.relative_to(root) for each in spellings if each.is_relative_to(root))
    return Target(path=next(inside, spellings[0]).as_posix(), name=name)
