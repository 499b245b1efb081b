"""The days that a query names, as in "what broke on 3 March" or "last week"."""

import calendar
import re
from datetime import UTC, datetime, timedelta

_DAY = timedelta(days=1)
# Things are often told some days after they happened.
_TOLD_WITHIN = 7 * _DAY
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPELLED = re.compile(
    r"(?i)\b(?:(?P<word>in|during|since|last|of|early|late) |(?P<before>\d\d?)(?:st|nd|rd|th)? )?"
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
    r"(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>(?:19|20)\d\d)\b)?"
)
_ISO = re.compile(r"\b((?:19|20)\d\d)-(\d\d)-(\d\d)\b")
_DAYS_BACK = {"yesterday": (2, 0), "last week": (14, 2), "last month": (62, 14)}
_YEARS_BACK = 4


def periods_named(query: str, now: datetime) -> list[tuple[datetime, datetime]]:
    """Give one period for each year that the query could mean."""
    if iso := _ISO.search(query):
        return _period(int(iso[1]), int(iso[2]), int(iso[3]))
    for found in _SPELLED.finditer(query):
        day = found["before"] or found["after"]
        if day or found["year"] or found["word"]:
            month = _MONTHS.index(found["month"][:3].lower()) + 1
            years = (
                [int(found["year"])]
                if found["year"]
                else range(now.year - _YEARS_BACK, now.year + 1)
            )
            return [period for year in years for period in _period(year, month, int(day or 0))]
    return [
        (now - start * _DAY, now - end * _DAY)
        for phrase, (start, end) in _DAYS_BACK.items()
        if phrase in query.lower()
    ]


def _period(year: int, month: int, day: int) -> list[tuple[datetime, datetime]]:
    try:
        start = datetime(year, month, day or 1, tzinfo=UTC)
    except ValueError:
        return []
    days = 1 if day else calendar.monthrange(year, month)[1]
    return [(start - _DAY * bool(day), start + days * _DAY + _TOLD_WITHIN)]
