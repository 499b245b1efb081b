"""Memories as the backend gives them. Imported or shared ones may hold anything as data."""

import contextlib
import sys
from datetime import date, datetime

import attrs

from memorax import sdk
from memorax_notebook import entries

ACTIVE, _FORGOTTEN = "active", "forgotten"


@attrs.frozen(kw_only=True)
class Link:
    relation: str
    kind: str
    target: str


@attrs.frozen(kw_only=True)
class Entry:
    """A note, a task, or any memory that one is linked with."""

    id: str
    scope: str
    kind: str
    text: str
    created_at: datetime
    revision: int
    author: str
    data: dict[str, object]
    links: tuple[Link, ...]
    standing: str = ACTIVE
    """The memory's own status, such as "superseded"."""

    @property
    def title(self) -> str:
        return entries.split(self.text)[0]

    @property
    def body(self) -> str:
        return entries.split(self.text)[1]

    @property
    def tags(self) -> list[str]:
        tags = self.data.get("tags")
        return [str(tag) for tag in tags] if isinstance(tags, list) else []

    @property
    def status(self) -> str:
        return self._word("status") or (entries.TODO if self.kind == entries.TASK else "")

    @property
    def is_open(self) -> bool:
        return self.status not in entries.CLOSED

    @property
    def priority(self) -> str:
        return self._word("priority")

    @property
    def assignee(self) -> str:
        return self._word("assignee")

    @property
    def due(self) -> date | None:
        with contextlib.suppress(ValueError):
            return date.fromisoformat(self._word("due"))
        return None

    @property
    def is_overdue(self) -> bool:
        return self.is_open and self.due is not None and self.due < entries.today()

    def ids_linked_as(self, relation: str) -> list[str]:
        wanted = (relation, entries.MEMORY)
        return [link.target for link in self.links if (link.relation, link.kind) == wanted]

    def _word(self, key: str) -> str:
        return value if isinstance(value := self.data.get(key), str) else ""


@attrs.frozen
class _Source:
    author: str


@attrs.frozen
class _Notes:
    links: tuple[Link, ...] = ()


@attrs.frozen(kw_only=True)
class _Record:
    id: str
    scope: str
    kind: str
    text: str
    user: str
    assistant: str
    created_at: datetime
    revision: int
    status: str
    source: _Source
    notes: _Notes
    data: dict[str, object]


def from_record(native: object) -> Entry:
    record = sdk.structure(native, _Record)
    return Entry(
        id=record.id,
        scope=record.scope,
        kind=record.kind,
        text=record.text or f"{record.user}\n\n{record.assistant}",
        created_at=record.created_at,
        revision=record.revision,
        author=record.source.author,
        data=record.data,
        links=record.notes.links,
        standing=record.status,
    )


def fetch(host: sdk.Host, wanted: str, kind: str = "") -> Entry:
    """Find a memory by the beginning of its id. With `kind`, it has to be of that kind."""
    entry = from_record(host.call("show", id=wanted))
    if entry.standing == _FORGOTTEN:
        raise sdk.Refusal(f"{entry.id} is forgotten.", "`memorax restore` brings it back.")
    if kind not in ("", entry.kind):
        raise sdk.Refusal(
            f"{entry.id} is a {entry.kind}, not a {kind}.", f"see `memorax {kind} list`."
        )
    return entry


def newest_first(host: sdk.Host, kind: str) -> list[Entry]:
    return sdk.structure(host.call("list", kinds=[kind], limit=sys.maxsize)["results"], list[Entry])


@attrs.frozen(kw_only=True)
class Neighbour:
    relation: str
    is_incoming: bool
    status: str
    memory: Entry


def neighbours(host: sdk.Host, entry: Entry) -> list[Neighbour]:
    return sdk.structure(host.call("links", id=entry.id)["linked"], list[Neighbour])
