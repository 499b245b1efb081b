"""Notes and tasks: memories whose text is a title and a body, and whose data holds the fields."""

import contextlib
import re
import sys
from collections.abc import Mapping
from datetime import date, datetime, timedelta

import attrs

from memorax import sdk

NOTE, TASK = "note", "task"
STATUSES = ("backlog", "todo", "in_progress", "review", "done", "cancelled")
TODO, DONE, CANCELLED = "todo", "done", "cancelled"
CLOSED = (DONE, CANCELLED)
PRIORITIES = ("critical", "high", "medium", "low")
FIELDS = {NOTE: ("tags",), TASK: ("tags", "status", "priority", "due", "assignee")}
SUBTASK_OF, BLOCKED_BY, RELATED_TO = "subtask_of", "blocked_by", "related_to"

_MAX_LABEL = 100
_DAYS_AHEAD = {"today": 0, "tomorrow": 1}


@attrs.frozen(kw_only=True)
class Entry:
    """A note, a task, or any memory that one is linked with.

    An imported or shared one may hold anything as `data`.
    """

    id: str
    scope: str
    kind: str
    text: str
    created_at: datetime
    revision: int
    author: str
    data: dict[str, object]
    links: tuple[sdk.Link, ...]
    standing: sdk.Status
    """The memory's own status, such as "superseded"."""

    @property
    def title(self) -> str:
        return split(self.text)[0]

    @property
    def body(self) -> str:
        return split(self.text)[1]

    @property
    def tags(self) -> list[str]:
        tags = self.data.get("tags")
        return [str(tag) for tag in tags] if isinstance(tags, list) else []

    @property
    def status(self) -> str:
        return self._word("status") or (TODO if self.kind == TASK else "")

    @property
    def is_open(self) -> bool:
        return self.status not in CLOSED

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
        return self.is_open and self.due is not None and self.due < today()

    def ids_linked_as(self, relation: str) -> list[str]:
        wanted = (relation, sdk.LinkKind.MEMORY)
        return [link.target for link in self.links if (link.relation, link.kind) == wanted]

    def _word(self, key: str) -> str:
        return value if isinstance(value := self.data.get(key), str) else ""


def of_summary(memory: sdk.Summary, standing: sdk.Status = sdk.Status.ACTIVE) -> Entry:
    return Entry(
        id=memory.id,
        scope=memory.scope,
        kind=memory.kind,
        text=memory.text,
        created_at=memory.created_at,
        revision=memory.revision,
        author=memory.author,
        data=memory.data,
        links=memory.links,
        standing=standing,
    )


def of_record(record: sdk.Record) -> Entry:
    return Entry(
        id=record.id,
        scope=record.scope,
        kind=record.kind,
        text=record.whole_text,
        created_at=created_at(record),
        revision=record.revision,
        author=record.source.author,
        data=record.data,
        links=record.notes.links,
        standing=record.status,
    )


def created_at(record: sdk.Record) -> datetime:
    assert record.created_at, "only a record that is yet to be imported has no time"
    return record.created_at


def fetch(host: sdk.Host, wanted: str, kind: str = "") -> Entry:
    """Find a memory by the beginning of its id. With `kind`, it has to be of that kind."""
    entry = of_record(host.show(wanted))
    if entry.standing is sdk.Status.FORGOTTEN:
        raise sdk.Refusal(f"{entry.id} is forgotten.", "`memorax restore` brings it back.")
    if kind not in ("", entry.kind):
        raise sdk.Refusal(
            f"{entry.id} is a {entry.kind}, not a {kind}.", f"see `memorax {kind} list`."
        )
    return entry


def newest_first(host: sdk.Host, kind: str) -> list[Entry]:
    return [of_summary(each) for each in host.list(kinds=[kind], limit=sys.maxsize).results]


def split(text: str) -> tuple[str, str]:
    """Give the title and the body."""
    title, _, body = text.strip().partition("\n")
    return title.strip(), body.strip("\r\n")


def joined(title: str, body: str) -> str:
    body = body.strip("\r\n")
    return f"{' '.join(title.split())}\n\n{body}".strip()


def checked_fields(kind: str, fields: Mapping[str, object]) -> dict[str, object]:
    """Turn what people type into `data` for `write`. An empty value becomes None: it unsets."""
    data: dict[str, object] = {}
    for name, value in fields.items():
        if name not in FIELDS.get(kind, FIELDS[NOTE]):
            raise sdk.Refusal(f"a {kind} has no {name}.", "leave it out.")
        typed = "" if value is None else str(value).strip()
        if not typed:
            data[name] = None
        elif name == "tags":
            data[name] = tags_of(value) or None
        elif name == "due":
            data[name] = _day(typed).isoformat()
        elif name == "assignee":
            data[name] = _label(name, typed)
        else:
            data[name] = _choice(name, typed, STATUSES if name == "status" else PRIORITIES)
    return data


def tags_of(value: object) -> list[str]:
    """Read a list or a text with commas. "#Tech Debt" becomes "tech-debt"."""
    items = value if isinstance(value, list | tuple) else [value]
    parts = (part for item in items if item is not None for part in str(item).split(","))
    tags = ("-".join(part.strip().lstrip("#").lower().split()) for part in parts)
    return [_label("tag", tag) for tag in dict.fromkeys(tags) if tag]


def today() -> date:
    return datetime.now().astimezone().date()


def snake_case(words: str) -> str:
    return re.sub(r"[\s-]+", "_", words.strip().lower())


def _label(name: str, typed: str) -> str:
    if len(typed) > _MAX_LABEL or not typed.isprintable():
        raise sdk.Refusal(
            f"{typed[:40]!r} is no {name}.", f"give one line of at most {_MAX_LABEL} characters."
        )
    return typed


def _choice(name: str, typed: str, choices: tuple[str, ...]) -> str:
    if (choice := snake_case(typed)) not in choices:
        raise sdk.Refusal(f"{typed[:40]!r} is no {name}.", f"give one of {', '.join(choices)}.")
    return choice


def _day(typed: str) -> date:
    if typed.lower() in _DAYS_AHEAD:
        return today() + timedelta(days=_DAYS_AHEAD[typed.lower()])
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", typed):
        with contextlib.suppress(ValueError):
            return date(*map(int, found.groups()))
    raise sdk.Refusal(
        f"{typed[:40]!r} is not one certain day.", "give YYYY-MM-DD, today or tomorrow."
    )
