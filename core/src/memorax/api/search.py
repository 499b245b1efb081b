"""Requests that find memories: by a query, for a prompt, about code, and among the lessons."""

from datetime import datetime

import attrs
from attrs import validators

from memorax.api.memories import Summary
from memorax.api.request import POSITIVE, UP_TO_1000, Request, names, path_name


@attrs.frozen(kw_only=True)
class Result(Summary):
    score: float
    stale: bool
    remarks: tuple[str, ...]
    signals: dict[str, float]


@attrs.frozen
class Results:
    results: list[Result]
    fits: bool = True
    """False if even the best results are only the nearest that there are."""


@attrs.frozen
class SearchRequest(Request[Results]):
    """Find memories by words or by meaning, best first.

    `budget` cuts the texts to so many tokens. `local` asks no extension for results from
    elsewhere, which may cost the user a quota.
    """

    query: str
    limit: int = attrs.field(default=10, validator=UP_TO_1000)
    kind: str = ""
    client: str = ""
    session: str = ""
    file: str = attrs.field(default="", converter=path_name)
    since: datetime | None = None
    until: datetime | None = None
    as_of: datetime | None = None
    all_scopes: bool = False
    budget: int | None = attrs.field(default=None, validator=validators.optional(POSITIVE))
    explain: bool = False
    local: bool = False

    @property
    def is_filtered(self) -> bool:
        named = (self.kind, self.client, self.session, self.file)
        return any((*named, self.since, self.until, self.as_of))


@attrs.frozen
class Pointer:
    id: str


@attrs.frozen
class Recalled:
    context: str
    results: list[Result]
    pointers: list[Pointer]


@attrs.frozen
class RecallRequest(Request[Recalled]):
    """Give the text that a prompt would be told, or none. A `session` is told nothing twice."""

    prompt: str
    session: str = ""


@attrs.frozen
class Definition:
    path: str
    name: str


@attrs.frozen(kw_only=True)
class Concern(Result):
    because: str
    """The name or the file that it is about."""


@attrs.frozen
class Concerns:
    results: list[Concern]


@attrs.frozen(kw_only=True)
class ConcerningRequest(Request[Concerns]):
    """Find the memories about symbols, then about files or folders, named from the root."""

    paths: tuple[str, ...] = attrs.field(default=(), converter=names)
    symbols: list[Definition] = attrs.field(factory=list)
    limit: int = attrs.field(default=10, validator=UP_TO_1000)


@attrs.frozen(kw_only=True)
class LessonSummary:
    id: str
    text: str
    failures: int
    sessions: int
    last_at: datetime
    strength: float
    of_machine: bool
    told: int = 0
    """How often agents were told it, as far back as the trace goes."""
    first_told_at: datetime | None = None
    failures_since: int = 0
    """Those of `failures` in turns after `first_told_at`."""


@attrs.frozen
class Lessons:
    lessons: list[LessonSummary]


@attrs.frozen(kw_only=True)
class LessonsRequest(Request[Lessons]):
    """List the lessons that hold in this project, or those of `scopes`, the costliest first."""

    scopes: tuple[str, ...] = attrs.field(default=(), converter=names)
