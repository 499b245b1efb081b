"""The lines of a transcript as typed records. They form a tree by `id` and `parentId`."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk

TASK_REPORT = "<task-notification>"
_LEADING_REMINDERS = re.compile(r"\A(?:\s*<system-reminder\b.*?</system-reminder>)+", re.DOTALL)
_QUERY = re.compile(r"(?:^|>)[ \t]*<user_query>(.*?)</user_query>(?=\s*(?:<|\Z))", re.S | re.M)
# For the versions that set no flag on what the client says in the user's role.
_CLIENT_ENVELOPE = re.compile(
    r"\s*<(?:task-notification|teammate-message|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|cb_summary|conversation_history_summary)\b"
)


@attrs.frozen(kw_only=True)
class _Original:
    content: object = None
    """What the user typed, where the block holds the expansion of a slash command."""


@attrs.frozen(kw_only=True)
class _Block:
    type: str
    text: str = ""
    original: _Original | None = attrs.field(default=None, alias="providerData")


@attrs.frozen(kw_only=True)
class Flags:
    agent: object = None
    error: object = None
    starts_request: bool | None = attrs.field(default=None, alias="startsNewUserRequest")
    is_meta: bool | None = attrs.field(default=None, alias="isMeta")
    is_local: bool | None = attrs.field(default=None, alias="skipRun")
    is_subagent: bool | None = attrs.field(default=None, alias="isSubAgent")
    is_summary: bool | None = attrs.field(default=None, alias="isSummary")
    is_compaction: bool | None = attrs.field(default=None, alias="isCompactInternal")

    @property
    def is_aside(self) -> bool:
        """Whether a compaction or a subagent speaks."""
        return any((self.agent == "compact", self.is_compaction, self.is_summary, self.is_subagent))


@attrs.frozen(kw_only=True)
class Node:
    """Any record. One that is nothing more only links its parent to its children."""

    id: str | None = None
    parent: str | None = attrs.field(default=None, alias="parentId")


@attrs.frozen(kw_only=True)
class Message(Node):
    content: object = ""
    session: str | None = attrs.field(default=None, alias="sessionId")
    """In a fork's copy, still the session in which this was said."""
    cwd: str | None = None
    timestamp: datetime | None = None
    _flags: Flags | None = attrs.field(default=None, alias="providerData")

    @property
    def flags(self) -> Flags:
        return self._flags or Flags()

    def _blocks(self, kind: str) -> list[_Block]:
        if isinstance(self.content, str):
            return [_Block(type=kind, text=self.content)]
        blocks = sdk.structure(self.content or [], list[_Block])
        return [block for block in blocks if block.type == kind]


@attrs.frozen(kw_only=True)
class User(Message):
    """A prompt, but also a summary, a hook's feedback or the report of a background task."""

    before_summary: str | None = attrs.field(default=None, alias="logicalParentId")

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self._blocks("input_text"))

    @property
    def words(self) -> str:
        """What the user typed, without all that the client put around it."""
        flags = self.flags
        if flags.is_meta or flags.is_local or flags.is_aside:
            return ""
        originals = [block.original for block in self._blocks("input_text") if block.original]
        if typed := [original.content for original in originals if original.content is not None]:
            return "\n".join(text for text in typed if isinstance(text, str)).strip()
        text = _LEADING_REMINDERS.sub("", self.text)
        if flags.starts_request is not True and _CLIENT_ENVELOPE.match(text):
            return ""
        return (query[1] if (query := _QUERY.search(text)) else text).strip()

    @property
    def opens_turn(self) -> bool:
        """True for `/compact` and scheduled prompts too: they end the turn before them."""
        flags = self.flags
        if flags.is_subagent or flags.is_compaction:
            return False
        return bool(self.words) if flags.starts_request is None else flags.starts_request


@attrs.frozen(kw_only=True)
class Assistant(Message):
    status: str | None = None
    """Also "completed" for a remark before a tool call."""

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self._blocks("output_text")).strip()


@attrs.frozen(kw_only=True)
class Call(Node):
    call: str = attrs.field(default="", alias="callId")
    name: str = ""
    arguments: object = None


@attrs.frozen(kw_only=True)
class Result(Node):
    call: str = attrs.field(default="", alias="callId")
    status: str | None = None


@attrs.frozen
class Torn:
    """A line that is damaged, or still being written."""

    cause: str
    is_whole_line: bool


def is_subagent_transcript(transcript: Path) -> bool:
    return transcript.parent.name == "subagents"


def read(transcript: Path, start: int = 0) -> Iterator[tuple[int, Node | Torn]]:
    """Give each record from byte `start` on, with the byte at which it begins."""
    with transcript.open("rb") as file:
        position = file.seek(start)
        for line in file:
            if not line.isspace():
                yield position, parse(line)
            position += len(line)


def parse(line: bytes) -> Node | Torn:
    try:
        data = sdk.parse_json(line, object)
        return sdk.structure(data, _kind_of(data))
    except sdk.Unreadable as error:
        return Torn(str(error), line.endswith(b"\n"))


def _kind_of(data: object) -> type[Node]:
    match data:
        case {"type": "message", "role": "user"}:
            return User
        case {"type": "message", "role": "assistant"}:
            return Assistant
        case {"type": "function_call"}:
            return Call
        case {"type": "function_call_result"}:
            return Result
        case {"type": str()}:
            return Node
    raise sdk.Unreadable('not a record: it has no "type"')
