"""The parts of a DSH session log that MemoraX reads."""

from datetime import datetime

import attrs

from memorax import sdk

_FORMAT_VERSION = 0


@attrs.frozen
class Header:
    version: int = attrs.field()
    id: str | None = None
    cwd: str | None = None
    origin: str | None = None
    delegation_depth: int = attrs.field(default=0, alias="delegationDepth")
    seed_length: int = attrs.field(default=0, alias="seedLength")
    """How many events at the start are copies from the session that this one was forked from."""

    @version.validator
    def _is_known(self, _: object, version: int) -> None:
        if version != _FORMAT_VERSION:
            raise ValueError(f"session format {version} is unknown to this version of MemoraX")

    @property
    def is_delegated(self) -> bool:
        return self.origin == "subagent" or self.delegation_depth > 0


@attrs.frozen
class Block:
    type: str
    text: str = ""
    is_error: bool = attrs.field(default=False, alias="isError")


@attrs.frozen
class Source:
    kind: str
    call_id: str = attrs.field(default="", alias="callId")


@attrs.frozen
class Message:
    id: str
    source: Source
    content: list[Block]

    @property
    def text(self) -> str:
        return "".join(block.text for block in self.content if block.type == "text").strip()

    @property
    def typed_text(self) -> str:
        """Recall, AGENTS.md and summaries have the user's role too, but another source."""
        return self.text if self.source.kind == "user" else ""


@attrs.frozen
class TurnStart:
    turn: int


@attrs.frozen
class Reason:
    kind: str


@attrs.frozen
class TurnEnd:
    turn: int
    reason: Reason


@attrs.frozen
class AssistantMessage:
    message: Message


@attrs.frozen
class EditArguments:
    file_path: str | None = None
    path: str | None = None
    command: str | None = None


@attrs.frozen
class ToolCall:
    name: str
    call_id: str = attrs.field(alias="callId")
    arguments: object = attrs.field(default=None, metadata={"read_as": EditArguments})
    """Whatever the model wrote: JSON text in the log, an object in a payload."""


@attrs.frozen
class ToolResult:
    message: Message


@attrs.frozen
class CodeDispatch:
    """A finished tool call that was made by a program of the model's, in code mode."""

    name: str
    is_error: bool = attrs.field(alias="isError")
    arguments: object = attrs.field(default=None, metadata={"read_as": EditArguments})


@attrs.frozen
class CompactionEnd:
    error: object = None


TURN_START, TURN_END = "turn/start", "turn/end"
ASSISTANT_MESSAGE, COMPACTION_END = "assistant/message", "compaction/end"
KINDS: dict[str, type] = {
    TURN_START: TurnStart,
    "user/message": Message,
    ASSISTANT_MESSAGE: AssistantMessage,
    "tool/call": ToolCall,
    "tool/result": ToolResult,
    "tool/code-dispatch": CodeDispatch,
    TURN_END: TurnEnd,
    COMPACTION_END: CompactionEnd,
}


@attrs.frozen
class Event:
    type: str
    time: datetime
    data: object

    def read(self) -> object:
        """Give the data as its class in `KINDS`, or None for an event of no use to MemoraX."""
        kind = KINDS.get(self.type)
        return sdk.structure(self.data, kind) if kind else None
