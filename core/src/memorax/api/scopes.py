"""Requests about whole projects: which there are, their sessions, and their activity."""

from datetime import datetime

import attrs
from attrs import validators

from memorax.api.memories import Summary
from memorax.api.request import UP_TO_1000, Request
from memorax.settings.config import Mode


@attrs.frozen(kw_only=True)
class Scope:
    id: str
    kind: str
    name: str
    remote: str
    folder: str
    """One of its checkouts, if any is still there."""
    memories: int
    is_confined: bool
    mode: Mode

    @property
    def is_closed(self) -> bool:
        """Whether its rules forbid anything of it to leave the machine."""
        return self.is_confined or self.mode is Mode.OFF


@attrs.frozen
class Scopes:
    scopes: list[Scope]


@attrs.frozen
class ScopesRequest(Request[Scopes]):
    """List all projects."""


@attrs.frozen(kw_only=True)
class SessionSummary:
    first: Summary
    """Its first turn, or the plan that was approved in that."""
    last_at: datetime
    memories: int


@attrs.frozen
class SessionList:
    sessions: list[SessionSummary]
    total: int


@attrs.frozen(kw_only=True)
class SessionsRequest(Request[SessionList]):
    """List the project's sessions, the last active first."""

    limit: int = attrs.field(default=20, validator=UP_TO_1000)
    offset: int = attrs.field(default=0, validator=validators.ge(0))


@attrs.frozen(kw_only=True)
class SessionOutline:
    ids: list[str]
    """Of its memories, oldest first."""
    resume: str
    """The shell command that resumes it in its client. Empty if there is none."""
    earlier: Summary | None
    later: Summary | None
    """The first memories of its neighbours in `sessions`."""


@attrs.frozen
class SessionRequest(Request[SessionOutline]):
    """Give the order of a session's memories, its neighbours, and the command that resumes it."""

    client: str
    session: str


@attrs.frozen(kw_only=True)
class Activity:
    days: dict[str, dict[str, int]]
    """By local date, oldest first, how many of the active memories each client made."""
    kinds: dict[str, int]
    clients: dict[str, int]
    """Like `kinds`, over all time."""


@attrs.frozen(kw_only=True)
class ActivityRequest(Request[Activity]):
    """Count the project's memories by day, client and kind."""

    days: int = attrs.field(default=30, validator=UP_TO_1000)
