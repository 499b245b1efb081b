"""Requests that add, read and change memories. Where one takes an `id`, its beginning is enough."""

from collections.abc import Sequence
from datetime import datetime

import attrs
from attrs import validators

from memorax.api.records import MAX_NAME, Link, Record, Status, is_shallow
from memorax.api.request import POSITIVE, Request, names
from memorax.api.trace import TraceEvent


@attrs.frozen(kw_only=True)
class Summary:
    """A memory as lists show it."""

    id: str
    scope: str
    text: str
    """Of a turn, both sides."""
    kind: str
    created_at: datetime
    client: str
    author: str
    files: tuple[str, ...]
    path: str
    """The file that it is, if it is a document."""
    data: dict[str, object]
    revision: int = 1
    session: str = ""
    links: tuple[Link, ...] = ()


@attrs.frozen
class Changed:
    memories: list[Summary]


@attrs.frozen
class Added:
    id: str
    similar: list[Summary]


@attrs.frozen
class AddRequest(Request[Added]):
    """Remember a fact. With `everywhere`, it holds in all projects."""

    text: str
    files: tuple[str, ...] = attrs.field(default=(), converter=names)
    supersedes: str = ""
    everywhere: bool = False
    data: dict[str, str] = attrs.field(factory=dict)


@attrs.frozen
class EditRequest(Request[Changed]):
    """Replace a memory's text, or a turn's answer. The old one stays in its history."""

    id: str
    text: str
    expected_revision: int | None = None


@attrs.frozen
class Written:
    written: bool
    """False if another got there first: the revision is another, or the id is taken."""
    record: Record | None
    """The memory as it is now. None if it is forgotten."""


@attrs.frozen(kw_only=True)
class WriteRequest(Request[Written]):
    """With `kind`, make a memory of that kind; without, change the one that `id` names.

    `data` has the keys to set, where None removes one. The `text` of a turn is its answer.
    """

    id: str = attrs.field(default="", validator=validators.max_len(MAX_NAME))
    kind: str = ""
    created_at: datetime | None = None
    text: str | None = None
    data: dict[str, object] = attrs.field(factory=dict, validator=is_shallow)
    link: tuple[Link, ...] = ()
    unlink: tuple[Link, ...] = ()
    expected_revision: int | None = None


@attrs.frozen
class WrittenMany:
    outcomes: list[Written]


@attrs.frozen
class WriteManyRequest(Request[WrittenMany]):
    """Do up to 1,000 writes, in order, with one commit. If one is refused, none is done.

    A memory that is changed or linked to must have been there before.
    """

    writes: Sequence[WriteRequest] = attrs.field(validator=validators.max_len(1000))


@attrs.frozen
class ShowRequest(Request[Record]):
    """Give one memory whole."""

    id: str


@attrs.frozen(kw_only=True)
class Why:
    memory: Record
    remarks: tuple[str, ...]
    replaces: list[str]
    shown_to: list[str]
    """The stored turns whose context held it."""
    echoed_by: list[str]
    uses: list[TraceEvent]
    """The prompts that were told it, as far back as the trace goes."""


@attrs.frozen
class WhyRequest(Request[Why]):
    """Give a memory's source, history and uses."""

    id: str


@attrs.frozen
class Listed:
    results: list[Summary]
    total: int


@attrs.frozen(kw_only=True)
class ListRequest(Request[Listed]):
    """List memories, newest first. With `everywhere`, those that hold in all projects."""

    limit: int = attrs.field(default=20, validator=POSITIVE)
    offset: int = attrs.field(default=0, validator=validators.ge(0))
    status: Status = Status.ACTIVE
    everywhere: bool = False
    kinds: tuple[str, ...] = attrs.field(default=(), converter=names)
    client: str = ""
    session: str = ""


@attrs.frozen(kw_only=True)
class Linked:
    relation: str
    is_incoming: bool
    status: Status
    memory: Summary


@attrs.frozen
class Links:
    linked: list[Linked]


@attrs.frozen
class LinksRequest(Request[Links]):
    """Give the memories that one is linked with, either way. Forgotten ones are left out."""

    id: str


@attrs.frozen
class Affected:
    count: int
    out_of_reach: list[str] = attrs.field(factory=list)
    """After an erasure, the copies that may remain."""
    backups: int = 0
    """How many automatic backups go too."""


@attrs.frozen
class ForgetRequest(Request[Affected]):
    """Hide memories, or those of a session or the project. With `erase`, they leave the disk."""

    ids: tuple[str, ...] = attrs.field(default=(), converter=names)
    session: str = attrs.field(default="", kw_only=True)
    whole_scope: bool = attrs.field(default=False, kw_only=True)
    erase: bool = attrs.field(default=False, kw_only=True)
    dry_run: bool = attrs.field(default=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.whole_scope and (self.ids or self.session):
            raise ValueError("whole_scope takes no ids and no session")


@attrs.frozen
class RestoreRequest(Request[Affected]):
    """Bring back forgotten memories or, by id, superseded, overruled and archived ones."""

    ids: tuple[str, ...] = attrs.field(default=(), converter=names)
    session: str = attrs.field(default="", kw_only=True)
    whole_scope: bool = attrs.field(default=False, kw_only=True)
