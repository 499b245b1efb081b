"""Tell whether one preference reverses another, may contradict it, or concerns another case."""

import contextlib
import functools
import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import attrs

from memorax.scope.registry import USER_SCOPE
from memorax.store.memory import Memory

_READ_CHARACTERS = 2000
_CLAUSE_END = re.compile(r"[,;:!()]|\.(?!\w)| - |\bbut\b")
_DENIAL = re.compile(
    r"\b(?:never|not|no|don['’]?t|avoid|stop|instead of|rather than)\b|(?<=\w )over(?= \w+$)"
)
_CONDITION = re.compile(r"\b(?:in|for|when|on|if|during)\b:?([^,;.)]+)")
_WORD = re.compile(r"\w[\w+#]*")
# Unlike search's stop words, this leaves "before", "all" and "only", which change a rule.
_FILLER = frozenset(
    _WORD.findall(
        """a actually always an and any anymore do ever from i instead longer must now on please
        prefer should the use using we you"""
    )
)


@attrs.frozen
class _Stance:
    wanted: frozenset[str]
    unwanted: frozenset[str]
    condition: frozenset[str]

    @property
    def words(self) -> frozenset[str]:
        return self.wanted | self.unwanted


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text)) - _FILLER


@functools.lru_cache(2048)
def _stance(text: str) -> _Stance:
    text = text[:_READ_CHARACTERS].casefold()
    clauses = [_DENIAL.split(clause.strip()) for clause in _CLAUSE_END.split(text)]
    return _Stance(
        wanted=_words(" ".join(parts[0] for parts in clauses)),
        unwanted=_words(" ".join(part for parts in clauses for part in parts[1:])),
        condition=_words(" ".join(_CONDITION.findall(text))),
    )


def reverses(newer: str, older: str) -> bool:
    """Whether nothing of the older is left standing. In doubt, it is."""
    new, old = _stance(newer), _stance(older)
    dropped = (old.wanted - old.unwanted) & (new.unwanted - new.wanted)
    allowed = (old.unwanted - old.wanted) & (new.wanted - new.unwanted)
    if not (dropped or allowed) or new.condition != old.condition:
        return False
    if dropped and allowed:
        return new.words == old.words
    if old.wanted and old.unwanted:
        return False
    return old.words == (new.unwanted if dropped else new.wanted)


def may_contradict(one: str, other: str, *, are_close: bool) -> bool:
    a, b = _stance(one), _stance(other)
    if a.condition and b.condition and not (a.condition & b.condition):
        return False
    pairs = ((a.unwanted, b.wanted), (b.unwanted, a.wanted))
    is_denied = any(no and yes and (no <= yes or yes <= no) for no, yes in pairs)
    return are_close or is_denied or reverses(one, other)


def stated_at(memory: Memory) -> datetime:
    """Give when it was last said or reworded."""
    times = [memory.created_at, *(old.replaced_at for old in memory.history)]
    with contextlib.suppress(ValueError):
        times.append(datetime.fromisoformat(str(json.loads(memory.data).get("updated"))))
    return max(time.astimezone(UTC) for time in times)


def standing(preferences: Sequence[Memory]) -> list[Memory]:
    """Give those that no later one reverses, the last stated first.

    A project's own is an exception to one for all projects, and so outlasts it.
    """
    dated = sorted(((stated_at(m), m) for m in preferences), key=lambda p: p[0], reverse=True)
    denying = [pair for pair in dated if _stance(pair[1].text).unwanted]

    def is_reversed(at: datetime, old: Memory) -> bool:
        stance = _stance(old.text)
        return any(
            then > at
            and not new.source.author
            and not stance.words.isdisjoint(_stance(new.text).words)
            and (new.scope != USER_SCOPE or old.scope == USER_SCOPE)
            and new.id not in old.notes.agrees_with
            and old.id not in new.notes.agrees_with
            and reverses(new.text, old.text)
            for then, new in (dated if stance.unwanted else denying)
        )

    return [memory for at, memory in dated if not is_reversed(at, memory)]
