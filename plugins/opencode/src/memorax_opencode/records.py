"""Sessions and messages as OpenCode's API, exports and database all spell them."""

from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk


@attrs.frozen
class Revert:
    message: str = attrs.field(alias="messageID")


@attrs.frozen
class SessionTimes:
    updated: datetime


@attrs.frozen
class Session:
    id: str = ""
    directory: str = ""
    parent: str | None = attrs.field(default=None, alias="parentID")
    """Set for a subagent's session, but not for a fork."""
    time: SessionTimes | None = None
    revert: Revert | None = None
    """Where the user undid the session. The messages stay until the next prompt."""

    @property
    def cwd(self) -> Path | None:
        return Path(self.directory) if self.directory else None


@attrs.frozen
class _File:
    path: str = attrs.field(alias="filePath")
    moved_to: str | None = attrs.field(default=None, alias="movePath")


@attrs.frozen
class _Patched:
    files: tuple[_File, ...]


@attrs.frozen
class _ToolState:
    status: str
    # Each tool, a third party's too, gives these two a shape of its own.
    input: object = None
    metadata: object = None


@attrs.frozen
class _Marks:
    compaction_continue: bool = False
    run_by_provider: bool = attrs.field(default=False, alias="providerExecuted")
    interrupted: bool = False


@attrs.frozen
class Part:
    type: str
    text: str = ""
    synthetic: bool = False
    ignored: bool = False
    metadata: _Marks | None = None
    tool: str = ""
    state: _ToolState | None = None
    auto: bool = False
    overflow: bool = False

    @property
    def awaits_next_step(self) -> bool:
        """Whether this is a tool call whose result OpenCode sends back to the model."""
        if self.state is None or (self.metadata and self.metadata.run_by_provider):
            return False
        if self.state.status != "error":
            return True
        marks = sdk.structure(self.state.metadata or {}, _Marks)
        return not marks.interrupted

    def edited_files(self) -> list[str]:
        if self.state is None or self.state.status != "completed":
            return []
        try:
            match self.tool:
                case "edit" | "write" | "multiedit":
                    return [sdk.structure(self.state.input, _File).path]
                case "apply_patch":
                    files = sdk.structure(self.state.metadata, _Patched).files
                    return [path for file in files for path in (file.path, file.moved_to) if path]
        except sdk.Unreadable:
            pass  # a user's own tool may replace one of these, and that must not cost the turn
        return []


@attrs.frozen
class Error:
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
    error: Error | None = None
    summary: object = None
    """True for a compaction's summary. A user message keeps its diffs under the same key."""


@attrs.frozen
class Message:
    """A message of the user, or one model step in reply to the user message `info.parent`."""

    info: Info
    parts: tuple[Part, ...]


def visible_text(parts: tuple[Part, ...]) -> str:
    """Leave out reasoning, attached files and what OpenCode or a plugin added."""
    shown = (p for p in parts if p.type == "text" and not (p.synthetic or p.ignored))
    return "\n\n".join(text for part in shown if (text := part.text.strip()))


KINDS = (
    *(Session, SessionTimes, Revert, Message, Info, Error, _MessageTimes),
    *(Part, _Marks, _ToolState, _File, _Patched),
)
"""Every class above. The transport sends only their keys."""
