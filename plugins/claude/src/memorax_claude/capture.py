"""Finding the turn that a Stop hook names, from the end of the transcript.

The search stops at that turn's prompt. Of the turns that it passes, it parses only the prompts.
"""

from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax_claude import records
from memorax_claude.exchanges import Exchange, launching_call, prompt_id_of, turns_of

_ORIGIN_KEY = b'rigin":'  # every opener has "origin" or "turnOrigin"


@attrs.frozen
class _Stretch:
    """The unparsed lines from one exchange's opener to the next."""

    opener: records.User | None
    """None for what precedes the first exchange."""
    lines: list[bytes]
    is_last: bool

    def mentioning(self, identifier: str) -> Iterator[records.Record | None]:
        needle = identifier.encode()
        return (records.parse(line) for line in self.lines if needle in line)

    def read(self, opener: records.User) -> Exchange:
        exchange = Exchange.read(opener, map(records.parse, self.lines))
        exchange.settled |= not self.is_last
        return exchange


def materialize(event: sdk.TurnEnded) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    if event.record is None:
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    if not event.record.exists():
        return sdk.NotYet()
    stretches = _stretches_backward(event.record)
    # Later reports may continue the turn. With them, a late or repeated hook gives all of it.
    reports: list[Exchange] = []
    for stretch in stretches:
        opener = stretch.opener
        if opener and prompt_id_of(opener) == event.turn:
            exchange = stretch.read(opener)
            break
        if opener and opener.is_notification:
            reports.append(stretch.read(opener))
        if _begins_without_prompt(stretch, event.turn):
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    else:
        return sdk.NotYet()
    if not _is_written(exchange, event.clue):
        return sdk.NotYet()
    return _whole_turn(exchange, stretches, reports)


def _whole_turn(
    exchange: Exchange, earlier: Iterator[_Stretch], reports: list[Exchange]
) -> sdk.Turn | sdk.Skipped:
    """Follow a report back to the prompt that launched its task, through any other reports."""
    while not exchange.flaw and (call := launching_call(exchange.opener)):
        reports.append(exchange)
        for stretch in earlier:
            opener = stretch.opener
            if opener and (opener.is_notification or any(stretch.mentioning(call))):
                exchange = stretch.read(opener)
                if call in exchange.calls:
                    break
                if opener.is_notification:
                    reports.append(exchange)
        else:
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    if exchange.flaw or not exchange.opener.is_prompt:
        return sdk.Skipped(exchange.flaw or sdk.SkipReason.NO_PROMPT)
    return turns_of([exchange, *reversed(reports)])[0]


def _is_written(exchange: Exchange, clue: str) -> bool:
    """Stop often fires before the answer, or its last block, is on disk."""
    if exchange.settled or exchange.interrupted:
        return True
    if not clue:
        return bool(exchange.answer)
    return any(
        sdk.digest(text) == clue
        for response in exchange.responses
        if response.message.stop_reason == "end_turn"
        for text in records.texts(response.message.blocks)
    )


def _begins_without_prompt(stretch: _Stretch, turn: str) -> bool:
    """The model also answers what is no prompt, such as the output of `!command`."""
    return any(
        isinstance(record, records.User) and record.turn_prompt_id == turn
        for record in stretch.mentioning(turn)
    )


def _stretches_backward(transcript: Path) -> Iterator[_Stretch]:
    lines: list[bytes] = []
    is_last = True
    for line in sdk.lines_backward(transcript):
        if records.is_bookkeeping(line):
            continue
        record = records.parse(line) if _ORIGIN_KEY in line else None
        if isinstance(record, records.User) and record.opens_exchange:
            yield _Stretch(record, lines[::-1], is_last)
            lines, is_last = [], False
        else:
            lines.append(line)
    yield _Stretch(None, lines[::-1], is_last)
