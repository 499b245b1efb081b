"""The value that MemoraX keeps."""

import enum
import json
from datetime import datetime

import attrs

from memorax.settings.codec import derive_id, omit_defaults

TURN, FACT, COMMIT, PLAN, LESSON = "turn", "fact", "commit", "plan", "lesson"


class Status(enum.StrEnum):
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"
    FORGOTTEN = "forgotten"


@attrs.frozen(kw_only=True, weakref_slot=False)
class Source:
    client: str = ""
    session: str = ""
    checkout: str = ""
    branch: str = ""
    commit: str = ""
    author: str = ""
    """The teammate who shared it. Empty for the user's own."""


@attrs.frozen(kw_only=True)
class Revision:
    """What a memory said until `replaced_at`."""

    replaced_at: datetime
    user: str = ""
    text: str


@attrs.frozen
class Symbol:
    """A name that a file defined."""

    name: str
    namesakes: tuple[str, ...] = ()
    """The other files that defined it too, and so are no proof that it moved."""


@attrs.frozen(kw_only=True)
class Anchor:
    """A file as it was when the memory was made."""

    path: str
    fingerprint: str = ""
    names: tuple[str, ...] = ()
    """Those that the memory names, and the file held."""
    symbols: tuple[Symbol, ...] = ()
    """Those of them that it defined, if an extension could tell."""
    implied: bool = False
    """The memory names only its symbols, so the file itself may go."""


@attrs.frozen
class Mark:
    """The checksum of a line that the memory's branch added to a file."""

    path: str
    line: int


@attrs.frozen
class Echo:
    """A memory that an answer only restated, and its digest at that time."""

    id: str
    digest: str


class LinkKind(enum.StrEnum):
    MEMORY = "memory"
    FILE = "file"
    SYMBOL = "symbol"


@attrs.frozen(kw_only=True)
class Link:
    relation: str
    kind: LinkKind
    target: str
    """An id, a path, or PATH:NAME."""

    @property
    def path(self) -> str:
        if self.kind is LinkKind.SYMBOL:
            return self.target.rpartition(":")[0]
        return self.target if self.kind is LinkKind.FILE else ""


@attrs.frozen(kw_only=True, weakref_slot=False)
class Notes:
    """What the core knows of a memory besides what it says. Most memories share the empty one."""

    anchors: tuple[Anchor, ...] = ()
    marks: tuple[Mark, ...] = ()
    tree: str = ""
    """Names the checkout and branch in which anchors and marks were taken."""
    shown: tuple[str, ...] = ()
    """The memories that a turn's context had been given."""
    echoes: tuple[Echo, ...] = ()
    links: tuple[Link, ...] = ()
    pinned: bool = False
    useful: int = 0
    wrong: bool = False
    edited: bool = False
    saved: bool = False
    """The user or an agent saved it on purpose, unlike a line of a bulk import."""
    managed: bool = False
    """An extension keeps it, and decides when a prompt is told."""
    document_of: str = ""
    """Names the work tree in which it is a file."""
    agrees_with: tuple[str, ...] = ()
    successor: str = ""
    ended_at: datetime | None = None
    withdrawn: bool = False
    """The tombstone of one that moved away, or whose original was taken back. It may return."""
    status_before: Status = Status.ACTIVE
    """What a forgotten memory was."""
    muted_by: tuple[str, ...] = ()
    """While one of these is forgotten or wrong, no prompt is told this memory in its place."""
    unfinished: bool = False
    """A turn that got no answer. It tells what was asked, not what is so."""
    headless: bool = False
    copied: bool = False
    """One client's copy of another's turn."""
    rewound: bool = False
    retired: bool = False
    """A lesson that stopped holding. It returns if it helps again."""
    approved_in: str = ""
    """For a plan, the turn in which the user approved it."""


NO_NOTES = Notes()
omit_defaults(Notes)


@attrs.frozen(kw_only=True, weakref_slot=False)
class Memory:
    scope: str
    id: str
    kind: str
    user: str = ""
    """The user's words, if this is a turn."""
    text: str
    """The answer of a turn; all there is of any other memory."""
    created_at: datetime
    source: Source = Source()
    files: tuple[str, ...] = ()
    status: Status = Status.ACTIVE
    revision: int = 1
    history: tuple[Revision, ...] = ()
    notes: Notes = NO_NOTES
    data: str = "{}"
    """A JSON object owned by the kind. The core reads only `status` and `tags`."""
    arrival: int = attrs.field(default=0, eq=False)
    """Orders memories with the same date."""

    @property
    def whole_text(self) -> str:
        return f"{self.user}\n\n{self.text}".strip() if self.user else self.text

    @property
    def is_saved(self) -> bool:
        """Whether somebody wrote it down to hold, unlike a line of a conversation or a commit."""
        is_talk = self.user or (self.source.session and not self.notes.saved and self.kind == FACT)
        return self.kind not in (TURN, PLAN, COMMIT) and not is_talk

    @property
    def order(self) -> tuple[datetime, int]:
        return self.created_at, self.arrival

    @property
    def labels(self) -> tuple[str, ...]:
        """Shown beside it and found by search, such as a task's "done" or "#billing"."""
        if self.data == "{}":
            return ()
        data = json.loads(self.data)
        status, tags = data.get("status"), data.get("tags")
        labels = [status, *(f"#{tag}" for tag in tags)] if isinstance(tags, list) else [status]
        return tuple(label for label in labels if isinstance(label, str) and label)

    @property
    def circumstances(self) -> tuple[str, ...]:
        """How a turn or plan came about, where that is not the usual way."""
        notes = self.notes
        marks = {"unfinished": notes.unfinished, "headless": notes.headless}
        marks["rewound"] = notes.rewound and self.status is Status.ARCHIVED
        return tuple(mark for mark, holds in marks.items() if holds)

    def wordings(self) -> list[tuple[str, str]]:
        """Give user and text as they are now, and as they were before."""
        return [(self.user, self.text), *((old.user, old.text) for old in self.history)]

    def tombstone(self, *, withdrawn: bool = False) -> "Memory":
        """Keep just enough to turn the memory away when an import brings it again."""
        return Memory(
            scope=self.scope,
            id=self.id,
            kind=self.kind,
            text="",
            created_at=self.created_at,
            source=Source(checkout=self.source.checkout),
            status=Status.FORGOTTEN,
            notes=Notes(withdrawn=withdrawn, copied=self.notes.copied),
            arrival=self.arrival,
        )

    def digest(self) -> str:
        return derive_id(self.user, self.text)
