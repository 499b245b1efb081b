"""Find the turn that a hook is about. No payload names one, so the hook's time has to."""

import itertools
import json
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_gemini import records
from memorax_gemini.exchanges import Exchange, Session

_FIRST_STEP_BACK = 32


@attrs.frozen(kw_only=True)
class Clue:
    at: datetime
    size: int = 0
    """Of the record as the turn ended. In less, a remark may look like the answer."""
    digest: str = ""
    """Of the prompt, which another hook may yet keep out of the record."""

    def __str__(self) -> str:
        return json.dumps({"at": self.at.isoformat(), "size": self.size, "digest": self.digest})


def size_of(record: Path) -> int:
    """Give 0 for the older kind of record, which is written anew each time and may shrink."""
    try:
        return 0 if records.is_older(record) else record.stat().st_size
    except OSError:
        return 0


def materialize(event: sdk.TurnEnded) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    if not (event.record and event.record.is_file()):
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    clue = sdk.parse_json(event.clue, Clue)
    if size_of(event.record) < clue.size:
        return sdk.NotYet()
    find = _begun_after if event.abandoned else _ended_at
    exchange = find(records.backward(event.record), clue)
    return exchange.outcome() if exchange else sdk.Skipped(sdk.SkipReason.NO_PROMPT)


def _ended_at(entries: Iterator[records.Entry], clue: Clue) -> Exchange | None:
    def is_later(entry: records.Entry) -> bool:
        return not isinstance(entry, records.Message) or entry.timestamp > clue.at

    return _read_back(itertools.dropwhile(is_later, entries), lambda found: found[-1])


def _begun_after(entries: Iterator[records.Entry], clue: Clue) -> Exchange | None:
    def first_since(found: list[Exchange]) -> Exchange:
        return next((each for each in found if each.prompt.timestamp >= clue.at), found[-1])

    exchange = _read_back(entries, first_since)
    if exchange and exchange.prompt.timestamp >= clue.at:
        return exchange if sdk.digest(exchange.sent) == clue.digest else None
    return None


def _read_back(
    newest_first: Iterator[records.Entry], choose: Callable[[list[Exchange]], Exchange]
) -> Exchange | None:
    """Read ever more, until nothing further back could change the chosen exchange."""
    read: list[records.Entry] = []
    chosen = None
    while more := list(itertools.islice(newest_first, max(len(read), _FIRST_STEP_BACK))):
        read += more
        found = Session.of(reversed(read)).exchanges
        if (chosen := choose(found) if found else None) and not chosen.needs_earlier_entries:
            break
    return chosen
