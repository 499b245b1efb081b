"""A memory in full, as `show` gives it and as a line of `export` holds it, and its parts."""

import enum
from datetime import datetime

import attrs
from attrs import validators

from memorax.settings.codec import omit_defaults
from memorax.text.standard_input import MAX_TEXT_CHARACTERS

_MAX_DEPTH = 100
MAX_NAME = 500
UNFINISHED = "unfinished"
PREFERENCE, PROCEDURE = PERSONAL_KINDS = ("preference", "procedure")
"""How this user works. They are told apart from recall, and leave the machine only by id."""


class Status(enum.StrEnum):
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"
    FORGOTTEN = "forgotten"


@attrs.frozen(kw_only=True, weakref_slot=False)
class Source:
    """Where a memory was made."""

    client: str = ""
    session: str = ""
    checkout: str = ""
    branch: str = ""
    commit: str = ""
    author: str = ""
    """The teammate who shared it. Empty for the user's own."""

    @property
    def is_copy(self) -> bool:
        """Whether the original is kept elsewhere: by a teammate, or on another machine."""
        return bool(self.author) or not self.checkout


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
    values: tuple[tuple[str, str], ...] = ()
    """The names whose values the memory states, as the file had them."""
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
    overrules: tuple[str, ...] = ()
    """The global memories that it replaces in its project, unless it is forgotten or wrong."""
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
    """A lesson that stopped holding, or a note that left its file. Either may return."""
    approved_in: str = ""
    """For a plan, the turn in which the user approved it."""
    origins: tuple[str, ...] = ()
    """The files that it was imported from: absolute, or named from the project's root."""
    by_model: bool = False
    """Another tool had a model write it."""


NO_NOTES = Notes()
omit_defaults(Notes)


def is_shallow(_record: object, _field: object, data: object) -> None:
    level = [data]
    for _ in range(_MAX_DEPTH + 1):
        nested = [value for value in level if isinstance(value, dict | list)]
        level = [item for v in nested for item in (v.values() if isinstance(v, dict) else v)]
    if nested:
        raise ValueError(f"data is nested over {_MAX_DEPTH} levels deep")


@attrs.frozen(kw_only=True)
class Record:
    """A turn has `user` and `assistant`; any other memory has `text`."""

    id: str = attrs.field(default="", validator=validators.max_len(MAX_NAME))
    kind: str = attrs.field(default="", validator=validators.max_len(MAX_NAME))
    scope: str = attrs.field(default="", validator=validators.max_len(MAX_NAME))
    session: str = attrs.field(default="", validator=validators.max_len(MAX_NAME))
    created_at: datetime | None = None
    text: str = attrs.field(default="", validator=validators.max_len(MAX_TEXT_CHARACTERS))
    user: str = attrs.field(default="", validator=validators.max_len(MAX_TEXT_CHARACTERS))
    assistant: str = attrs.field(default="", validator=validators.max_len(MAX_TEXT_CHARACTERS))
    outcome: object = None
    """Only "unfinished" means anything: other tools use the name too."""
    files: tuple[str, ...] = ()
    source: Source = attrs.field(factory=Source)
    status: Status = Status.ACTIVE
    revision: int = attrs.field(default=1, validator=[validators.ge(1), validators.lt(2**31)])
    history: tuple[Revision, ...] = ()
    notes: Notes = NO_NOTES
    data: dict[str, object] = attrs.field(factory=dict, validator=is_shallow)

    def __attrs_post_init__(self) -> None:
        if not (self.text + self.user + self.assistant).strip():
            raise ValueError('there is no "text", nor "user" and "assistant"')
        if self.text and (self.user or self.assistant):
            raise ValueError('give either "text", or "user" and "assistant"')

    @property
    def is_personal(self) -> bool:
        return self.kind in PERSONAL_KINDS

    @property
    def whole_text(self) -> str:
        return self.text or f"{self.user}\n\n{self.assistant}".strip()
