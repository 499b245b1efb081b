"""Parse a transcript's lines into entries. Unknown lines are passed over; damage is an entry."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codex import events, model_items, steps, transcript

_HEAD_BYTES = 120


@attrs.frozen
class _Line:
    type: str = ""
    payload: object = None
    timestamp: datetime | None = None
    ordinal: int | None = None


@attrs.frozen
class _Session:
    id: str


def forward(record: Path) -> Iterator[steps.Entry]:
    for line in transcript.lines(record):
        # Without its line feed, a broken line is the last, and still being written.
        yield from (
            entry
            for entry in _entries([line])
            if line.endswith(b"\n") or not isinstance(entry.step, steps.Damaged)
        )


def backward(record: Path) -> Iterator[steps.Entry]:
    return _entries(transcript.lines_backward(record))


def latest_naming(record: Path, name: bytes) -> Iterator[steps.Entry]:
    """Give the entries near the end whose lines hold `name`, newest first. No other is parsed."""
    return _entries(line for line in transcript.last_lines(record) if name in line)


def _entries(lines: Iterable[bytes]) -> Iterator[steps.Entry]:
    for line in lines:
        try:
            if line.strip() and (entry := _entry(line)):
                yield entry
        except sdk.Unreadable:
            yield steps.Entry(steps.Damaged(b'"response_item"' not in line[:_HEAD_BYTES]))


def _entry(text: bytes) -> steps.Entry | None:
    native = sdk.parse_json(text, object)
    line, turn = sdk.structure(native, _Line), None
    match line.type:
        case "event_msg":
            step, turn = events.read(line.payload)
        case "response_item" | "retained_context":
            step = model_items.read(line.payload)
        case "session_meta":
            step = steps.Inherited(sdk.structure(line.payload, _Session).id)
        case _:
            step = model_items.read_bare(native) if line.payload is None else None
    return steps.Entry(step, turn, line.timestamp, line.ordinal) if step else None
