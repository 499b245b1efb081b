"""Requests that import memories, list the imports, and take one back."""

import bisect
import enum
from datetime import UTC, datetime

import attrs
from attrs import validators

from memorax import sdk
from memorax.api.records import Record
from memorax.api.request import Request


class Outcome(enum.StrEnum):
    STORED = "stored"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"


@attrs.frozen(kw_only=True)
class Import:
    id: str = attrs.field(validator=validators.matches_re(r"[0-9a-f]{8}"))
    source: str
    """What was read, in the words of the command."""
    folder: str
    """The project in which the command ran."""
    at: datetime = attrs.field(factory=lambda: datetime.now(UTC))
    checkout: str = ""
    """Whose commits were read. Empty for any other import."""
    since: datetime | None = None
    follows: bool = False
    writes: tuple[tuple[int, int], ...] = ()
    """The first and last stamp of each, in order."""

    def wrote(self, stamp: int) -> bool:
        after = bisect.bisect_right(self.writes, stamp, key=lambda write: write[0])
        return after > 0 and stamp <= self.writes[after - 1][1]


@attrs.frozen
class Imported:
    outcomes: dict[Outcome, int]
    scopes: list[str]
    withheld: bool = False
    left_out: dict[str, int] = attrs.field(factory=dict)
    """Turns, by reason."""
    unfinished: int = 0
    plans: int = 0
    lessons: int = 0
    archived: int = 0
    can_be_undone: bool = False


@attrs.frozen(kw_only=True)
class ImportRecordsRequest(Request[Imported]):
    records: list[Record]
    own_scopes: bool = False
    from_git: bool = False
    begun: Import | None = None
    """The import of which this is a part. Without one, it cannot be taken back."""


@attrs.frozen(kw_only=True)
class ImportTurnsRequest(Request[Imported]):
    client: str
    session: str
    session_folder: str
    into: str = ""
    """The folder whose scope gets the turns, if not the session's own."""
    remote: str = ""
    only_missed: bool = False
    history_until: datetime | None = None
    """With `only_missed`: until when the user wanted turns that no hook told of."""
    turns: list[sdk.Turn]
    begun: Import | None = None


@attrs.frozen(kw_only=True)
class ImportNotesRequest(Request[Imported]):
    """Another tool's memories, for the caller's project or for all. Project rules hold."""

    records: list[Record] = attrs.field(factory=list)
    everywhere: bool = False
    holding: dict[str, list[str]] = attrs.field(factory=dict)
    """By file, all the ids that it holds now. Those that it held before are archived."""
    begun: Import | None = None


@attrs.frozen(kw_only=True)
class ImportSummary:
    id: str
    at: datetime
    source: str
    folder: str
    memories: int
    """How many of those that it newly stored are still there."""
    follows: bool


@attrs.frozen
class ImportList:
    imports: list[ImportSummary]


@attrs.frozen(kw_only=True)
class ImportsRequest(Request[ImportList]):
    everywhere: bool = False


@attrs.frozen
class Followed:
    id: str
    """Of the import that new commits are added to. Empty if there is none."""


@attrs.frozen(kw_only=True)
class FollowCommitsRequest(Request[Followed]):
    begun: Import
    since: datetime | None = None
    follow: bool


@attrs.frozen(kw_only=True)
class Undone:
    id: str
    at: datetime
    source: str
    count: int
    kept: int
    projects: int
    stopped_following: bool


@attrs.frozen(kw_only=True)
class UndoImportRequest(Request[Undone]):
    id: str = ""
    """Empty for this project's latest."""
    dry_run: bool = False
