"""What a reader gives: memories, and what it can tell of their project."""

import contextlib
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import Record
from memorax.text.dates import parse_date


@attrs.frozen
class Project:
    name: str
    folders: tuple[Path, ...] = ()
    """Where it may be. With none, the folders of that name are tried."""


HERE, EVERYWHERE = Project("this project"), Project("all projects")


@attrs.frozen
class Bundle:
    project: Project
    records: list[Record]
    file: Path | None = None
    """The file of notes that holds them. A record without an id gets one from its text."""
    is_whole: bool = True
    """A note that the file held before, and that is not here, has left it."""


@attrs.frozen
class Remark:
    """What the user should know, though the import goes on."""

    text: str


Found = Bundle | Remark | sdk.Damaged


def changed_at(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)


def first_date(*values: object) -> datetime | None:
    for value in filter(None, values):
        with contextlib.suppress(ValueError):
            return parse_date(value)
    return None
