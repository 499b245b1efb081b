"""Find a hook's turn by the hook's time, which is on the same clock as the record."""

from datetime import datetime
from pathlib import Path

from memorax import sdk
from memorax_copilot import records
from memorax_copilot.exchanges import exchanges_of
from memorax_copilot.records import Prompt, Record, SystemPrompt


def materialize(event: sdk.TurnEnded) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    if event.record is None:
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    if not event.record.is_file():
        return sdk.NotYet()
    tail = _tail(event.record, event.at)
    if event.abandoned:  # the time is that of the prompt's hook
        asked = next((each for each in exchanges_of(tail) if each.at >= event.at), None)
        return asked.turn() if asked else sdk.NotYet()
    # Lines are written late, in batches. The hook itself gets one, after the answer's.
    if not any(record.at and record.at >= event.at for record in tail):
        return sdk.NotYet()
    begun = [each for each in exchanges_of(tail) if each.at <= event.at]
    return begun[-1].turn() if begun else sdk.Skipped(sdk.SkipReason.NO_PROMPT)


def _tail(path: Path, moment: datetime) -> list[Record]:
    """Give the records from two prompts before `moment` on, after the system prompt in force.

    A rewind's notice, or a stop hook's words, come before the prompt that they concern.
    """
    lines = sdk.lines_backward(path)
    tail: list[Record] = []
    prompts = 0
    for record in map(records.parse, lines):
        tail.append(record)
        match record:
            case Record(
                data=Prompt(delivery="idle", is_typed=True), agent=None, at=datetime() as at
            ):
                prompts += at <= moment
        if prompts == 2:
            break
    earlier = (records.parse(line) for line in lines if b'"system.message"' in line)
    if system := next(
        (r for r in earlier if isinstance(r.data, SystemPrompt) and not r.agent), None
    ):
        tail.append(system)
    return tail[::-1]
