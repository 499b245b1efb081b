"""Read a session's record: a log of changes in JSON Lines or, in older versions, one JSON file."""

import enum
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_gemini.tool_calls import ToolCall

# How the older record is indented, which lets a damaged one be read message by message.
_OLDER_MESSAGE = re.compile(rb"(?m)^    \{\r?\n(?:(?!    [{}]).*\n)*(?:    \})?")


@attrs.frozen(kw_only=True)
class Header:
    session: str = attrs.field(alias="sessionId", validator=attrs.validators.min_len(1))
    project_hash: str = attrs.field(default="", alias="projectHash")
    kind: str | None = None


@attrs.frozen(kw_only=True)
class _Part:
    text: str | None = None
    thought: object = None
    response: object = attrs.field(default=None, alias="functionResponse")


@attrs.frozen
class Content:
    text: str
    has_tool_results: bool = False

    @classmethod
    def of(cls, native: object) -> "Content":
        """Read a string, a part, or a list of either."""
        listed = native if isinstance(native, list) else [native]
        shaped = (_Part(text=p) if isinstance(p, str) else sdk.shaped(p, _Part) for p in listed)
        parts = [part for part in shaped if part and not part.thought]
        return cls("".join(p.text or "" for p in parts), any(p.response for p in parts))


@attrs.frozen(kw_only=True)
class Message:
    """Written again under the same id whenever it changes."""

    id: str = attrs.field(validator=attrs.validators.min_len(1))
    timestamp: datetime
    type: str
    content: object = None
    shown: object = attrs.field(default=None, alias="displayContent")
    """What was typed, if the model was sent something else."""
    model: str | None = None
    calls: tuple[ToolCall, ...] | None = attrs.field(default=None, alias="toolCalls")

    @property
    def text(self) -> str:
        return Content.of(self.content).text

    @property
    def is_made_up(self) -> bool:
        """The client wrote or copied this reply; no model did."""
        return self.type == "gemini" and not self.model and isinstance(self.content, list)


@attrs.frozen
class Rewind:
    """Takes back that message and all after it."""

    target: str


class Mark(enum.Enum):
    SET = enum.auto()
    """Follows each message that is recorded as it happens."""
    PATCH = enum.auto()
    """Follows the copies that replace the history. It removes real turns, so is never applied."""
    DAMAGED = enum.auto()


Entry = Message | Rewind | Mark


def header(record: Path) -> Header:
    if not is_older(record):
        return sdk.parse_json(next(sdk.lines_forward(record), b""), Header)
    text = record.read_bytes()
    try:
        return sdk.parse_json(text, Header)
    except sdk.Unreadable:
        return sdk.parse_json(text.partition(b'"messages"')[0] + b'"messages": []}', Header)


def is_older(record: Path) -> bool:
    return record.suffix == ".json"


def forward(record: Path) -> Iterator[Entry]:
    return _older(record) if is_older(record) else _entries(sdk.lines_forward(record))


def backward(record: Path) -> Iterator[Entry]:
    if is_older(record):
        return reversed(list(_older(record)))
    return _entries(sdk.lines_backward(record))


@attrs.frozen
class _Conversation:
    messages: tuple[object, ...]


def _older(record: Path) -> Iterator[Entry]:
    text = record.read_bytes()
    entries: Iterable[Entry]
    try:
        entries = map(_message, sdk.parse_json(text, _Conversation).messages)
    except sdk.Unreadable:
        entries = _entries(_OLDER_MESSAGE.findall(text))
    for entry in entries:
        yield from (entry, Mark.SET)


def _entries(lines: Iterable[bytes]) -> Iterator[Entry]:
    for line in lines:
        try:
            fields = sdk.parse_json(line, dict[str, object])
        except sdk.Unreadable:
            yield Mark.SET if line.startswith(b'{"$set"') else Mark.DAMAGED
            continue
        match fields:
            case {"$rewindTo": str(target)}:
                yield Rewind(target)
            case {"$patch": _}:
                yield Mark.PATCH
            case {"$set": _}:
                yield Mark.SET
            case {"id": _, "type": "user" | "gemini" | "info"}:
                yield _message(fields)


def _message(fields: object) -> Message | Mark:
    message = sdk.shaped(fields, Message)
    return message if message and message.timestamp.tzinfo else Mark.DAMAGED
