"""The events of a DSH session log, as typed records."""

from datetime import datetime

import attrs

from memorax import sdk


@attrs.frozen
class Header:
    type: str = "session"
    id: str | None = None
    cwd: str | None = None
    origin: str | None = None
    delegation_depth: int = attrs.field(default=0, alias="delegationDepth")
    parent: str | None = attrs.field(default=None, alias="parentSession")
    seed_length: int = attrs.field(default=0, alias="seedLength")
    """How many events at the start are copies from the session that this one was forked from."""

    @property
    def is_delegated(self) -> bool:
        return self.origin == "subagent" or self.delegation_depth > 0


@attrs.frozen
class Block:
    type: str
    text: str = ""


@attrs.frozen
class Source:
    kind: str
    call_id: str = attrs.field(default="", alias="callId")


@attrs.frozen
class Message:
    source: Source
    content: list[Block]
    id: str = ""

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
    step: int | None = None
    interrupted: bool = False

    @property
    def calls_tool(self) -> bool:
        return any(block.type == "tool-call" for block in self.message.content)

    @property
    def is_whole_answer(self) -> bool:
        # A transport that sends no `step` does not send `interrupted` either.
        return self.step is not None and not (self.interrupted or self.calls_tool)


@attrs.frozen
class Arguments:
    file_path: str | None = None
    path: str | None = None
    command: str | None = None


@attrs.frozen
class ToolCall:
    name: str
    call_id: str = attrs.field(alias="callId")
    arguments: object = attrs.field(default=None, metadata={"read_as": Arguments})
    """Whatever the model wrote: JSON text in the log, an object in a payload."""


@attrs.frozen
class _Verdict:
    is_error: bool = attrs.field(default=False, alias="isError")


@attrs.frozen(kw_only=True)
class _Output(_Verdict):
    """Up to format 3, a result's one block wraps the text blocks and tells whether it failed."""

    content: object = attrs.field(default=None, metadata={"read_as": _Verdict})

    @property
    def _wrapped(self) -> "_Output":
        match self.content:
            case [{"content": _} | {"isError": _} as wrapper]:
                return sdk.shaped(wrapper, _Output) or self
        return self

    @property
    def failed(self) -> bool:
        return self.is_error or self._wrapped.is_error

    @property
    def text(self) -> str | None:
        """None if the transport left it out."""
        blocks = sdk.shaped(self._wrapped.content, list[Block])
        return "".join(block.text for block in blocks) if blocks else None


@attrs.frozen(kw_only=True)
class _ResultMessage(_Output):
    source: Source


@attrs.frozen
class ToolResult:
    message: _ResultMessage


@attrs.frozen(kw_only=True)
class FinishedCall(_Output):
    """A call with its result. The log has these for the calls that a model's program made."""

    name: str
    arguments: object = attrs.field(default=None, metadata={"read_as": Arguments})


@attrs.frozen
class CompactionEnd:
    error: object = None


TURN_START, TURN_END = "turn/start", "turn/end"
COMPACTION_END = "compaction/end"
KINDS: dict[str, type] = {
    TURN_START: TurnStart,
    "user/message": Message,
    "assistant/message": AssistantMessage,
    "tool/call": ToolCall,
    "tool/result": ToolResult,
    "tool/code-dispatch": FinishedCall,
    "tool/ptc-dispatch": FinishedCall,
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
        if not (kind := KINDS.get(self.type)):
            return None
        read = sdk.shaped if self.type.startswith("tool/") else sdk.structure
        return read(self.data, kind)
