"""Requests that keep memories true: verdicts, moves, conflicts, staleness and clutter."""

import enum

import attrs
from attrs import validators

from memorax.api.memories import Changed, Summary
from memorax.api.request import UP_TO_1000, Request, names
from memorax.api.search import Result


class Judgement(enum.StrEnum):
    USEFUL = "useful"
    WRONG = "wrong"
    NOT_WRONG = "not-wrong"
    """Takes "wrong" back."""
    PIN = "pin"
    UNPIN = "unpin"
    CURRENT = "current"
    """It holds for the code as it is now, and so is no longer stale."""


def _judgement(given: str) -> Judgement:
    return Judgement(given)


@attrs.frozen
class JudgeRequest(Request[Changed]):
    """Mark a memory "useful", "wrong", "not-wrong" or "current" (not stale); "pin" or "unpin"."""

    id: str
    verdict: Judgement = attrs.field(converter=_judgement)


@attrs.frozen
class MoveRequest(Request[Changed]):
    ids: tuple[str, ...] = attrs.field(converter=names)
    to: str = ""
    """A folder; none stands for the user's scope."""


@attrs.frozen
class Conflicts:
    conflicts: list[tuple[Summary, Summary]]


@attrs.frozen
class ConflictsRequest(Request[Conflicts]):
    """Give pairs of facts or preferences, the older first, of which one may no longer hold."""


@attrs.frozen
class ResolveRequest(Request[Changed]):
    """Let the memory `keep` supersede `other`, or note that both hold.

    A project's memory wins over a global one in that project only. A settled pair is refused.
    """

    keep: str
    other: str
    keep_both: bool = attrs.field(default=False, kw_only=True)


@attrs.frozen
class Doubts:
    doubts: dict[str, tuple[str, ...]]


@attrs.frozen
class DoubtsRequest(Request[Doubts]):
    """Give, by whole id, what speaks against memories, such as "answer rejected"."""

    ids: tuple[str, ...] = attrs.field(converter=names, validator=validators.max_len(1000))


@attrs.frozen(kw_only=True)
class Stale:
    results: list[Result]
    checked: int
    """The `offset` at which to go on."""
    total: int
    """How many memories are tied to the code."""


@attrs.frozen(kw_only=True)
class StaleRequest(Request[Stale]):
    """Check memories, newest first, until `limit` are found stale or a second has passed."""

    limit: int = attrs.field(default=20, validator=UP_TO_1000)
    offset: int = attrs.field(default=0, validator=validators.ge(0))


@attrs.frozen
class Tidied:
    duplicates: list[str]
    filler: list[str]


@attrs.frozen(kw_only=True)
class TidyRequest(Request[Tidied]):
    dry_run: bool = False
    undo: bool = False
