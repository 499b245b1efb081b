"""Dates as people and spreadsheets spell them. One that could mean two days is refused."""

import contextlib
import re
from datetime import UTC, datetime

from dateutil import parser

_EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
_MILLISECONDS_FROM = 1e11
_DAY_FIRST = re.compile(r"\d\d?\.\d\d?\.\d{4}")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_EXAMPLE = "write it like 2026-03-01 or 2026-03-01T14:30:00+01:00"


def parse_date(value: object) -> datetime:
    """Raise ValueError with the cause and the way out. A time without a zone is taken as UTC."""
    text = str(value).strip()
    try:
        parsed = _parse(text)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (parser.ParserError, OverflowError) as error:
        raise ValueError(f"{text[:40]!r} is not a date; {_EXAMPLE}") from error


def _parse(text: str) -> datetime:
    if _EPOCH.fullmatch(text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number > _MILLISECONDS_FROM else number, UTC)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    # Spelled thus, dateutil would read the offset with the reverse sign, as POSIX does.
    spelled = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$", "", text[:100])
    orders = (
        [True] if _DAY_FIRST.match(text) else [False] if _YEAR_FIRST.match(text) else [False, True]
    )
    # Two defaults that differ show up a missing year, month or day.
    readings = {
        parser.parse(spelled, default=default, dayfirst=day_first, tzinfos=_known_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        for day_first in orders
    }
    if len(readings) > 1:
        raise ValueError(f"{text!r} could mean more than one day; {_EXAMPLE}")
    return readings.pop()


def _known_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"the time zone {name!r} could mean more than one; {_EXAMPLE}")
    return offset
