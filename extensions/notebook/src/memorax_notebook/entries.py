"""How notes and tasks are kept as memories: a title and a body as text, and fields as data."""

import contextlib
import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta

from memorax import sdk

NOTE, TASK = "note", "task"
STATUSES = ("backlog", "todo", "in_progress", "review", "done", "cancelled")
TODO, DONE, CANCELLED = "todo", "done", "cancelled"
CLOSED = (DONE, CANCELLED)
PRIORITIES = ("critical", "high", "medium", "low")
FIELDS = {NOTE: ("tags",), TASK: ("tags", "status", "priority", "due", "assignee")}
SUBTASK_OF, BLOCKED_BY, RELATED_TO = "subtask_of", "blocked_by", "related_to"
MEMORY, FILE, SYMBOL = "memory", "file", "symbol"

_MAX_LABEL = 100
_DAYS_AHEAD = {"today": 0, "tomorrow": 1}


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
