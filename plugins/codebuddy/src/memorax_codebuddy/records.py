"""The lines of a transcript as typed records. They form a tree by `id` and `parentId`."""

import json
import mmap
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import attrs

from memorax import sdk

TASK_REPORT = "<task-notification>"
_T = TypeVar("_T")
_REMINDER = r"<system-reminder\b(?:(?!</system-reminder>).)*</system-reminder>"
_LEADING_REMINDERS = re.compile(rf"\A(?:\s*{_REMINDER})+", re.S)
_REMINDER_LINES = re.compile(rf"^{_REMINDER}[ \t]*$", re.S | re.M)
# Where the client puts what a tool hook said.
_TOOL_HINT = '\n<system-reminder data-role="tool-hint">'
_QUERY = re.compile(r"(?:^|>)[ \t]*<user_query>(.*?)</user_query>(?=\s*(?:<|\Z))", re.S | re.M)
# For the versions that set no flag on what the client says in the user's role.
_CLIENT_ENVELOPE = re.compile(
    r"\s*<(?:task-notification|teammate-message|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|cb_summary|conversation_history_summary|turn_aborted)\b|Stop hook feedback:"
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
    tool_result: object = attrs.field(default=None, alias="toolResult")
    request: object = attrs.field(default=None, alias="conversationRequestId")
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
    _flags: Flags | None = attrs.field(default=None, alias="providerData")

    @property
    def flags(self) -> Flags:
        return self._flags or Flags()


@attrs.frozen(kw_only=True)
class Rewind(Node):
    """The conversation goes on from `parent`, or from its start if there is none."""

    edited_prompt: str | None = attrs.field(default=None, alias="editedUserItemId")


@attrs.frozen(kw_only=True)
class Message(Node):
    content: object = ""
    session: str | None = attrs.field(default=None, alias="sessionId")
    """In a fork's copy, still the session in which this was said."""
    cwd: str | None = None
    timestamp: datetime | None = None

    def _blocks(self, kind: str) -> list[_Block]:
        return [block for block in _blocks_of(self.content, kind) if block.type == kind]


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
        return (
            query[1] if (query := _QUERY.search(text)) else _REMINDER_LINES.sub("", text)
        ).strip()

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
    """Also "completed" for a remark before a tool call. Some versions write none."""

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
    output: object = None

    @property
    def succeeded(self) -> bool:
        return self.status in ("completed", None) and not self.flags.error

    @property
    def text(self) -> str:
        text = "\n".join(block.text for block in _blocks_of(self.output, "text"))
        while text.endswith("</system-reminder>") and _TOOL_HINT in text:
            text = text.rpartition(_TOOL_HINT)[0]
        return text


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


def read_backward(transcript: Path, end: int) -> Iterator[Node | Torn]:
    """Give the records before byte `end`, newest first."""
    if end:
        with transcript.open("rb") as file, _mapped(file.fileno()) as data:
            while end:
                start = data.rfind(b"\n", 0, end - 1) + 1
                yield parse(data[start:end])
                end = start


def is_named_before(transcript: Path, name: str, end: int) -> bool:
    with transcript.open("rb") as file, _mapped(file.fileno()) as data:
        return data.rfind(json.dumps(name).encode(), 0, end) >= 0


def _mapped(descriptor: int) -> mmap.mmap:
    return mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)


def _blocks_of(content: object, kind_of_text: str) -> list[_Block]:
    if isinstance(content, str):
        return [_Block(type=kind_of_text, text=content)]
    blocks = content if isinstance(content, list) else [content]
    return [
        block for each in blocks if isinstance(each, dict) and (block := sdk.shaped(each, _Block))
    ]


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
        case {"type": "resend-fork-notice"}:
            return Rewind
        case {"type": str()}:
            return Node
    raise sdk.Unreadable('not a record: it has no "type"')
