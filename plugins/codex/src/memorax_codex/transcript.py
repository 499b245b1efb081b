"""The lines of a transcript as typed steps, the same for the paginated and the legacy format.

Only `event_msg` lines count. `response_item` lines pass off instructions, shell output and
compaction summaries as the user's and the assistant's words.
"""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk


@attrs.frozen
class Header:
    """The first line. Later `session_meta` lines belong to copied history."""

    id: str = attrs.field(validator=attrs.validators.min_len(1))
    session_id: str | None = None
    cwd: str | None = None
    source: object = None
    thread_source: str | None = None

    @property
    def session(self) -> str:
        """The id that hooks send."""
        return self.session_id or self.id

    @property
    def is_delegated(self) -> bool:
        """Whether an agent or Codex itself wrote the prompts."""
        origins = self.source if isinstance(self.source, dict) else ()
        return self.thread_source == "subagent" or "subagent" in origins or "internal" in origins


@attrs.frozen
class Started:
    turn: str | None
    at: datetime


@attrs.frozen
class Prompted:
    turn: str | None
    text: str


@attrs.frozen
class Answered:
    turn: str | None
    text: str
    marked_final: bool
    """Some providers send no phase, so their remarks between tool calls look like answers."""


@attrs.frozen
class Edited:
    turn: str | None
    files: tuple[str, ...]


@attrs.frozen
class Ended:
    turn: str | None
    failure: sdk.SkipReason | None


@attrs.frozen
class RolledBack:
    turns: int


Step = Started | Prompted | Answered | Edited | Ended | RolledBack


@attrs.frozen
class _Line:
    type: str
    payload: object = None
    timestamp: datetime | None = None


@attrs.frozen
class _Kind:
    type: str = ""


@attrs.frozen
class _Envelope(_Kind):
    turn_id: str | None = None
    item: object = None


@attrs.frozen
class _Part(_Kind):
    text: str = ""


@attrs.frozen
class _Change:
    move_path: str | None = None


@attrs.frozen
class _Body:
    """A paginated item or a plain event. Each kind fills a few of the fields."""

    content: tuple[_Part, ...] = ()
    message: str = ""
    phase: str | None = None
    changes: dict[str, _Change] = attrs.field(factory=dict)
    status: str | None = None
    success: bool = False
    error: object = None
    started_at: int | None = None
    num_turns: int = 0

    def text(self, separator: str) -> str:
        parts = (part.text for part in self.content if part.type.lower() == "text")
        return self.message or separator.join(parts)


_YEAR_9000 = datetime(9000, 1, 1, tzinfo=UTC).timestamp()
_PROMPTS = ("UserMessage", "user_message")
_ANSWERS = ("AgentMessage", "agent_message")
_EDITS = ("FileChange", "patch_apply_end")
_BOUNDS = ("task_started", "task_complete", "turn_aborted", "thread_rolled_back")
_KINDS = _PROMPTS + _ANSWERS + _EDITS + _BOUNDS
_QUOTED_KINDS = tuple(f'"{kind}"'.encode() for kind in _KINDS)


def header(record: Path) -> Header:
    first = next(sdk.lines_forward(record), None)
    if first is None:
        raise sdk.Unreadable("it is empty")
    line = sdk.parse_json(first, _Line)
    if line.type != "session_meta":
        raise sdk.Unreadable("it does not start with session_meta")
    return sdk.structure(line.payload, Header)


def steps(record: Path) -> Iterator[Step]:
    """Give every step, oldest first. Only the last line may be broken: it is being written."""
    with record.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip() and (step := _step(line)):
                    yield step
            except sdk.Unreadable as error:
                if line.endswith(b"\n"):
                    raise sdk.Unreadable(
                        f"{record} is damaged (line {number}: {error}).",
                        "import a copy of the file without that line.",
                    ) from error


def steps_since(record: Path, turn: str) -> list[Step]:
    """Give the steps from the start of `turn` on, reading nothing before it, or none."""
    found: list[Step] = []
    for line in sdk.lines_backward(record):
        # Tool output is most of a transcript, and is passed over without parsing it.
        if b'"event_msg"' not in line or not any(kind in line for kind in _QUOTED_KINDS):
            continue
        with suppress(sdk.Unreadable):
            if step := _step(line):
                found.append(step)
                if isinstance(step, Started) and step.turn == turn:
                    return found[::-1]
    return []


def _step(text: bytes) -> Step | None:
    line = sdk.parse_json(text, _Line)
    if line.type != "event_msg":
        return None
    event = sdk.structure(line.payload, _Envelope)
    native = event.item if event.type == "item_completed" else line.payload
    # Other kinds use the same field names for other things.
    if (kind := sdk.structure(native, _Kind).type) not in _KINDS:
        return None
    body, turn = sdk.structure(native, _Body), event.turn_id
    if kind in _PROMPTS:
        return Prompted(turn, body.text("\n"))
    if kind in _ANSWERS and body.phase != "commentary":
        return Answered(turn, body.text(""), marked_final=body.phase == "final_answer")
    if kind in _EDITS and (body.success or body.status == "completed"):
        moved = [change.move_path for change in body.changes.values() if change.move_path]
        return Edited(turn, (*body.changes, *moved))
    match kind:
        case "task_started":
            return Started(turn, _start_time(turn, body.started_at, line.timestamp))
        case "task_complete":
            return Ended(turn, None if body.error is None else sdk.SkipReason.FAILED)
        case "turn_aborted":
            return Ended(turn, sdk.SkipReason.INTERRUPTED)
        case "thread_rolled_back":
            return RolledBack(body.num_turns)
    return None


def _start_time(turn: str | None, started_at: int | None, written: datetime | None) -> datetime:
    # A legacy fork stamps the lines that it copies anew, so a line's own time is the last resort.
    if started_at is None:
        if written is None:
            raise sdk.Unreadable("task_started has no time")
        return written
    if not 0 <= started_at < _YEAR_9000:
        raise sdk.Unreadable("task_started has a time that is out of range")
    seconds: float = started_at
    # Whole seconds cannot order quick turns; a version 7 UUID begins with the milliseconds.
    if (turn_uuid := as_uuid(turn)) and abs((exact := (turn_uuid.int >> 80) / 1000) - seconds) < 2:
        seconds = exact
    return datetime.fromtimestamp(seconds, UTC)


def as_uuid(turn: str | None) -> uuid.UUID | None:
    try:
        return uuid.UUID(turn or "")
    except ValueError:
        return None
