"""Finding the turn that a hook names, from the end of the transcript.

The search stops where that turn began. Of the later turns, it parses only the prompts.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

import attrs

from memorax import sdk
from memorax_claude import records
from memorax_claude.exchanges import Exchange, exchanges_of
from memorax_claude.payloads import is_stand_in, stand_in_for
from memorax_claude.records import Record, Role, TypedMidTurn, User
from memorax_claude.turns import launching_call, threads_of

# A prompt is dated about when its hook runs.
_CLOCK_SLACK = timedelta(seconds=20)


@attrs.define
class _Tail:
    """The end of a transcript, which grows toward the start as far as it is needed."""

    _earlier: Iterator[bytes]
    _lines: list[bytes] = attrs.field(factory=list, init=False)

    def back_to_opener(self, is_wanted: Callable[[Record], bool]) -> User | None:
        """Give the opener of the latest exchange with a wanted record."""
        is_found, stretch = False, len(self._lines)
        for record in self._landmarks():
            is_found = is_found or is_wanted(record)
            if isinstance(record, User):
                if is_found:
                    return record
                if record.role is Role.PROMPT:
                    del self._lines[stretch:-1]
                if record.role is not Role.NOTE:
                    stretch = len(self._lines)
        return None

    def back_to_prompt(self, opener: User) -> User | None:
        """Follow a report back to the prompt that launched its task, through any other reports."""
        while opener.role is not Role.PROMPT:
            if call := launching_call(opener):
                self.back_to_field("id", call)
            earlier = (r for r in self._landmarks() if isinstance(r, User))
            if not (found := next((r for r in earlier if r.role is not Role.NOTE), None)):
                return None
            opener = found
        return opener

    def back_to_field(self, name: str, value: str | None) -> None:
        """Read on to the line that has it, or else to the start."""
        wanted = re.compile(f'"{name}": ?"{re.escape(value or "")}"'.encode(errors="replace"))
        for line in self._earlier:
            if not records.is_bookkeeping(line):
                self._lines.append(line)
            if value and wanted.search(line):
                return

    def exchanges(self) -> list[Exchange]:
        return exchanges_of(map(records.Parser(), reversed(self._lines)))

    def _landmarks(self) -> Iterator[Record]:
        for line in self._earlier:
            if not records.is_bookkeeping(line):
                self._lines.append(line)
                if records.may_open_exchange(line) or b'"queued_command"' in line:
                    yield from filter(None, [records.Parser()(line)])


def materialize(
    event: sdk.TurnEnded, prompt: sdk.PromptSubmitted | None
) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    if event.record is None:
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    if event.turn:
        name, sent_at = event.turn, event.at
    elif prompt and is_stand_in(prompt.turn):
        name, sent_at = prompt.turn, prompt.at
    else:
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    if not event.record.exists():
        return sdk.NotYet()
    tail = _Tail(sdk.lines_backward(event.record))
    if not (opener := tail.back_to_opener(lambda record: _has_name(record, name, sent_at))):
        return sdk.NotYet()
    if opener.role not in (Role.PROMPT, Role.REPORT) or not (first := tail.back_to_prompt(opener)):
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    if first.states_parent:
        tail.back_to_field("uuid", first.parent)  # in between lies what was rewound
    for thread in threads_of(tail.exchanges()):
        for exchange in thread.exchanges:
            if exchange.opener and exchange.opener.uuid == opener.uuid:
                # Without ids, a hook may as well be about the turn's latest report.
                ended = thread.exchanges[-1] if is_stand_in(name) else exchange
                return thread.turn() if _is_written(ended, event) else sdk.NotYet()
    return sdk.Skipped(sdk.SkipReason.NO_PROMPT)


def _has_name(record: Record, name: str, sent_at: datetime) -> bool:
    match record:
        case TypedMidTurn(words):
            return name == stand_in_for("".join(words))
        case User() if is_stand_in(name):
            is_in_time = record.timestamp <= sent_at + _CLOCK_SLACK
            return is_in_time and name == stand_in_for("".join(record.words))
        case User(role=Role.NOTE):
            # A schedule's prompt is marked like a note, but begins a turn.
            return record.turn_prompt_id == name and not record.is_summary
        case User():
            return record.hook_id == name
    return False


def _is_written(exchange: Exchange, event: sdk.TurnEnded) -> bool:
    """Stop often fires before the answer, or its last block, is on disk."""
    if event.abandoned or exchange.settled or exchange.is_cut_short:
        return True
    if not event.clue:
        return exchange.has_stopped
    return event.clue in map(sdk.digest, exchange.answer)
