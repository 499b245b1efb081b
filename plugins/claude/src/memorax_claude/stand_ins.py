"""Stand-in names for turns, in the versions whose hooks carry no prompt id.

People repeat themselves, so a name holds both the prompt's digest and a mark of its place.
"""

import zlib
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from memorax import sdk
from memorax_claude import records
from memorax_claude.records import Record, TypedMidTurn, User

_PREFIX = "typed:"
# A prompt is dated about when its hook runs.
_CLOCK_SLACK = timedelta(seconds=20)


def name_for(prompt: str, transcript: Path) -> str:
    mark = ""
    with suppress(OSError):
        # Not simply the last line, which may or may not be this prompt already.
        mark = next(map(_mark, filter(records.may_end_turn, sdk.lines_backward(transcript))), "")
    return f"{_PREFIX}{sdk.digest(prompt)}:{mark}"


def is_stand_in(turn: str) -> bool:
    return turn.startswith(_PREFIX)


def find(name: str, sent_at: datetime, transcript: Path) -> Record | None:
    """Give the first record with the prompt's words after its mark, or else the latest."""
    digest, _, mark = name.removeprefix(_PREFIX).partition(":")
    found: list[Record] = []
    is_past_mark = False
    for line in sdk.lines_backward(transcript):
        if records.is_landmark(line):
            record = records.Parser()(line)
            if record and _has_words(record, digest, sent_at):
                found.append(record)
        is_past_mark = is_past_mark or _mark(line) == mark
        if found and is_past_mark:
            return found[-1]
    return found[0 if mark else -1] if found else None


def _mark(line: bytes) -> str:
    return f"{zlib.crc32(line.strip()):08x}"


def _has_words(record: Record, digest: str, sent_at: datetime) -> bool:
    if isinstance(record, User) and record.timestamp > sent_at + _CLOCK_SLACK:
        return False
    return isinstance(record, User | TypedMidTurn) and sdk.digest("".join(record.words)) == digest
