"""Sessions and messages as typed records, the same in OpenCode's API, exports and database."""

from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk

_KNOWN_PARTS = ("text", "tool", "subtask", "compaction", "step-start", "step-finish")


@attrs.frozen
class Revert:
    message: str = attrs.field(alias="messageID")


@attrs.frozen
class SessionTimes:
    updated: datetime | None = None


@attrs.frozen
class Session:
    id: str = ""
    directory: str = ""
    version: str | None = None
    parent: str | None = attrs.field(default=None, alias="parentID")
    """Set for a subagent's session, but not for a fork."""
    time: SessionTimes | None = None
    revert: Revert | None = None
    """Where the user undid the session. The messages stay until the next prompt."""
    permission: object = None

    @property
    def cwd(self) -> Path | None:
        return Path(self.directory) if self.directory else None

    @property
    def is_headless(self) -> bool:
        """`opencode run` starts its sessions with a rule that nobody can be asked."""
        return _Rule("question", "deny") in (sdk.shaped(self.permission, list[_Rule]) or ())


@attrs.frozen
class _Rule:
    permission: str
    action: str


@attrs.frozen
class ToolState:
    status: str = ""
    # Each tool, a third party's too, gives these a shape of its own.
    input: object = None
    metadata: object = None
    error: object = None


@attrs.frozen
class Marks:
    compaction_continue: bool = False
    run_by_provider: bool = attrs.field(default=False, alias="providerExecuted")
    interrupted: bool = False
    child_session: str | None = attrs.field(default=None, alias="sessionId")

    @classmethod
    def of(cls, metadata: object) -> "Marks":
        return sdk.shaped(metadata, cls) or cls()


@attrs.frozen
class Part:
    type: str
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    metadata: object = None
    tool: str = ""
    state: ToolState | None = None
    auto: bool = False
    overflow: bool = False
    command: str | None = None
    prompt: str = ""
    reason: str | None = None

    @property
    def awaits_next_step(self) -> bool:
        """Whether this is a tool call whose result OpenCode sends back to the model."""
        if self.state is None or Marks.of(self.metadata).run_by_provider:
            return False
        return self.state.status != "error" or not Marks.of(self.state.metadata).interrupted


@attrs.frozen
class _Error:
    name: str = ""


@attrs.frozen
class _MessageTimes:
    created: datetime
    completed: datetime | None = None


@attrs.frozen
class Info:
    id: str
    role: str
    time: _MessageTimes
    parent: str | None = attrs.field(default=None, alias="parentID")
    finish: str | None = None
    error: _Error | None = None
    summary: object = None
    """True for a compaction's summary. A user message keeps its diffs under the same key."""


@attrs.frozen
class Message:
    """A message of the user, or one model step in reply to the user message `info.parent`."""

    info: Info
    parts: tuple[Part, ...]

    @property
    def last_step(self) -> tuple[Part, ...]:
        """Versions that write no `finish` put all the steps of a turn into one message."""
        starts = [index for index, part in enumerate(self.parts) if part.type == "step-start"]
        return self.parts[starts[-1] :] if starts and not self.info.finish else self.parts

    @property
    def finish(self) -> str | None:
        if self.info.error:
            return "length" if self.info.error.name == "MessageOutputLengthError" else "error"
        reasons = (part.reason for part in self.last_step if part.type == "step-finish")
        return self.info.finish or next(reasons, None)


def read_message(data: object) -> Message | None:
    """Give None for a damaged message."""
    match data:
        case {"info": info, "parts": list(parts)}:
            return sdk.shaped({"info": info, "parts": list(filter(_may_matter, parts))}, Message)
    return None


def _may_matter(part: object) -> bool:
    match part:
        case {"type": str(kind)}:
            return kind in _KNOWN_PARTS
    return True


KINDS = (
    *(Session, SessionTimes, Revert, _Rule, Message, Info, _Error, _MessageTimes),
    *(Part, Marks, ToolState),
)
"""Every class above. The transport sends only their keys."""
