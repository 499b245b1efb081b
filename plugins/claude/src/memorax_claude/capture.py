"""Find the turn that a hook names, from the end of the transcript.

The search stops at the turn that this one follows. Of the later turns, it parses only the prompts.
"""

from collections.abc import Callable, Iterator

import attrs

from memorax import sdk
from memorax_claude import records, stand_ins
from memorax_claude.exchanges import Exchange, exchanges_of
from memorax_claude.records import Record, Role, User
from memorax_claude.turns import Thread, launching_call, left_out, threads_of


@attrs.define
class _Tail:
    """The end of a transcript, which grows toward the start as far as it is needed."""

    _earlier: Iterator[bytes]
    _lines: list[bytes] = attrs.field(factory=list, init=False)

    def back_to_user(self, is_wanted: Callable[[Record], bool]) -> User | None:
        """Give the latest wanted record, or the one of the type `user` that comes before it."""
        is_found, stretch = False, len(self._lines)
        for record in self._landmarks():
            is_found = is_found or is_wanted(record)
            if isinstance(record, User):
                if is_found:
                    return record
                if _is_request(record):
                    del self._lines[stretch:-1]
                if record.role is not Role.NOTE:
                    stretch = len(self._lines)
        return None

    def back_to_prompt(self, record: User) -> User | None:
        """Follow a report back to the prompt that launched its task, through any other reports."""
        while record.role is not Role.PROMPT:
            if call := launching_call(record):
                self._back_to_field("id", call)
            earlier = (r for r in self._landmarks() if isinstance(r, User))
            if not (found := next((r for r in earlier if r.role is not Role.NOTE), None)):
                return None
            record = found
        return record

    def back_to_predecessor(self, prompt: User) -> None:
        """Follow its parents to the prompt before it. In between lies what was rewound."""
        parser, parent = records.Parser(), prompt.parent
        while parent and (line := self._back_to_field("uuid", parent)):
            if isinstance(record := parser(line), User) and _is_request(record):
                return
            parent = parser.lineage.parents.get(parent)
        self.back_to_start()

    def back_to_start(self) -> None:
        for _ in self._read_on():
            pass

    def place_of(self, record: User) -> tuple[Exchange | None, Thread | None]:
        parser = records.Parser()
        exchanges = exchanges_of(map(parser, reversed(self._lines)))
        exchange = next((each for each in exchanges if record.uuid in each.heard), None)
        threads = threads_of(exchanges, parser.lineage)
        return exchange, next((each for each in threads if exchange in each.exchanges), None)

    def _back_to_field(self, name: str, value: str) -> bytes | None:
        """Read on to the line that has it, or else to the start."""
        tight, spaced = (f'"{name}":{gap}"{value}"'.encode(errors="replace") for gap in ("", " "))
        return next((line for line in self._read_on() if tight in line or spaced in line), None)

    def _landmarks(self) -> Iterator[Record]:
        for line in filter(records.is_landmark, self._read_on()):
            if record := records.Parser()(line):
                yield record

    def _read_on(self) -> Iterator[bytes]:
        for line in map(records.slimmed, self._earlier):
            self._lines.append(line)
            yield line


def materialize(
    event: sdk.TurnEnded, prompt: sdk.PromptSubmitted | None
) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    if event.record is None:
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    if event.turn:
        name, sent_at = event.turn, event.at
    elif prompt and stand_ins.is_stand_in(prompt.turn):
        name, sent_at = prompt.turn, prompt.at
    else:
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    if not event.record.exists():
        return sdk.NotYet()
    tail = _Tail(sdk.lines_backward(event.record))
    if stand_ins.is_stand_in(name):
        wanted = stand_ins.find(name, sent_at, event.record)
        named = tail.back_to_user(lambda record: record == wanted) if wanted else None
    else:
        named = tail.back_to_user(lambda record: _has_id(record, name))
    return _outcome(tail, named, name, event) if named else sdk.NotYet()


def _outcome(
    tail: _Tail, named: User, name: str, event: sdk.TurnEnded
) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    if (first := tail.back_to_prompt(named)) and first.states_parent:
        tail.back_to_predecessor(first)
    exchange, thread = tail.place_of(named)
    # Only the whole record shows which turn, if any, launched a task that is not known so far.
    if thread.has_stray_report if thread else exchange and exchange.role is Role.REPORT:
        tail.back_to_start()
        exchange, thread = tail.place_of(named)
    if not (exchange and (opener := exchange.opener)):
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    if stand_ins.is_stand_in(name):
        # Without ids, a hook may as well be about the turn's latest report.
        exchange = thread.exchanges[-1] if thread else exchange
    elif opener.hook_id not in (name, None):
        return sdk.NotYet()  # a note that a fork copied, under the id of a prompt yet to be written
    if not thread:
        return left_out(exchange)
    is_announced = exchange.confirm(event.clue)
    return thread.turn() if is_announced or _is_over(exchange, event) else sdk.NotYet()


def _is_request(record: User) -> bool:
    return record.role is Role.PROMPT and not record.is_built_in


def _has_id(record: Record, name: str) -> bool:
    if not isinstance(record, User) or record.hook_id != name:
        return False
    # An interrupt may bear the id of the prompt that caused it.
    return not (record.role is Role.NOTE and record.is_interrupt)


def _is_over(exchange: Exchange, event: sdk.TurnEnded) -> bool:
    """Stop often fires before the answer, or its last block, is on disk."""
    if event.abandoned or exchange.settled or exchange.is_cut_short:
        return True
    return not event.clue and exchange.has_stopped
