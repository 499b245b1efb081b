"""What a project's requests keep saying. It tells chores and templates in any language."""

import math
import re
import zlib
from collections.abc import Hashable, Iterable
from typing import Any

from memorax.recall.pastes import ends_of
from memorax.text.terms import terms

_PLAIN_WORD = re.compile(r"\b[^\W\d]+\b")
_READ_CHARACTERS = 3000
_RECURRING = 3
_CHORE_CHARACTERS = 300
# A word's rarity is judged as if among this many more sessions, so that a few suffice.
PRIOR_SESSIONS = 10


def rarity(holders: int, sessions: int) -> float:
    """Give 1 for what no session holds, falling towards 0 as all do."""
    return 1 - math.log(holders + 1) / math.log(sessions + PRIOR_SESSIONS + 1)


def _form(line: str) -> int:
    """Lines of one template differ in their numbers and hashes."""
    return _checksum(_PLAIN_WORD.findall(line.lower()))


def _wording(request: str) -> int:
    return _checksum(sorted(set(terms(request))))


def _checksum(words: list[str]) -> int:
    """Unlike `hash`, the same in the process that reads a snapshot."""
    return zlib.crc32(" ".join(words).encode(errors="replace"))


class _Tally:
    """In how many sessions each thing occurs. A session's turns mostly arrive together."""

    def __init__(self) -> None:
        self.counts: dict[Hashable, tuple[int, int]] = {}

    def add(self, things: Iterable[Hashable], session: int) -> None:
        for thing in things:
            count, latest = self.counts.get(thing, (0, -1))
            if latest != session:
                self.counts[thing] = (count + 1, session)

    def __getitem__(self, thing: Hashable) -> int:
        return self.counts.get(thing, (0, -1))[0]


class Habits:
    def __init__(self) -> None:
        self._words, self._lines, self._requests = _Tally(), _Tally(), _Tally()
        self._sessions: set[int] = set()

    def state(self) -> Any:
        return self._words.counts, self._lines.counts, self._requests.counts, self._sessions

    def restore(self, state: Any) -> None:
        self._words.counts, self._lines.counts, self._requests.counts, self._sessions = state

    def add(self, request: str, session: int) -> None:
        self._sessions.add(session)
        self._words.add(terms(request[:_READ_CHARACTERS]), session)
        if len(request) < _CHORE_CHARACTERS:
            self._requests.add([_wording(request)], session)
        if "\n" in request:
            self._lines.add(map(_form, ends_of(request).splitlines()), session)

    def rarity(self, term: str) -> float:
        return rarity(self._words[term], len(self._sessions))

    def is_chore(self, request: str) -> bool:
        """Whether several sessions asked for the same, in whatever order of words."""
        return len(request) < _CHORE_CHARACTERS and self._requests[_wording(request)] >= _RECURRING

    def opens_with_template(self, text: str) -> bool:
        return self._lines[_form(text.partition("\n")[0])] >= _RECURRING

    def without_templates(self, text: str) -> str:
        """A text that is nothing but template stays as it is."""
        lines = [line for line in text.splitlines() if line.strip()]
        own = [line for line in lines if self._lines[_form(line)] < _RECURRING]
        return "\n".join(own or lines)
