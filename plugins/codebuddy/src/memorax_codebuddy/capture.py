"""Find the turn that a Stop hook ends, or that was left without one.

No payload names a record. The transcript's sizes at the two hooks tell where the turn lies, however
much was written before or since, and their digests prove it.
"""

from pathlib import Path

from memorax import sdk
from memorax_codebuddy import records
from memorax_codebuddy.clues import Clue
from memorax_codebuddy.exchanges import Exchange, exchanges_of

_FIRST_STEP_BACK_BYTES = 1 << 14


def materialize(
    event: sdk.TurnEnded, prompt: sdk.PromptSubmitted | None
) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    if event.record is None:
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    if prompt is None:
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    asked, stopped = Clue.parse(prompt.clue), Clue.parse(event.clue)
    if not event.record.exists() or event.record.stat().st_size < stopped.size:
        return sdk.NotYet()
    if not (exchange := _exchange_between(event.record, asked.size, stopped.size)):
        return sdk.NotYet()
    if not exchange.opener.words or exchange.opener.session not in (None, event.session):
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    endings = [ending for ending in exchange.endings if ending.position >= asked.size]
    if stopped.digest and not event.abandoned:
        # Stop can fire before its answer is on disk, while a remark or a draft is the last text.
        endings = [
            ending for ending in endings if sdk.digest(ending.response.text) == stopped.digest
        ]
    elif asked.digest not in map(sdk.digest, exchange.progress.words):
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    elif event.abandoned:
        exchange.abandon()
        return exchange.outcome(event.session, prompt.at)
    elif exchange.is_torn:
        return sdk.NotYet()
    if endings:
        return exchange.outcome(event.session, prompt.at, endings[-1])
    if not (exchange.has_failed or exchange.is_closed):
        return sdk.NotYet()
    if exchange.endings:
        return sdk.Skipped(sdk.SkipReason.NO_ANSWER)
    return exchange.outcome(event.session, prompt.at)


def _exchange_between(transcript: Path, asked_at: int, stopped_at: int) -> Exchange | None:
    """Give the last exchange begun by the time of the Stop, once the prompt is on disk."""
    written = records.read(transcript, asked_at)
    prompt_at = next((at for at, record in written if isinstance(record, records.User)), None)
    if prompt_at is None:
        return None
    before = max(stopped_at, prompt_at + 1)
    start, step = prompt_at, _FIRST_STEP_BACK_BYTES
    while True:
        found = [each for each in exchanges_of(transcript, start, before) if type(each) is Exchange]
        if found or not start:
            return found[-1] if found else None
        # The prompt was typed mid-turn, so its exchange began further up.
        start, step = max(0, start - step), step * 2
