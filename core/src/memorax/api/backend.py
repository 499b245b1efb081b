"""Requests about the backend itself: its counts, a backup, and its end."""

import attrs

from memorax.api.request import Nothing, Request


@attrs.frozen(kw_only=True)
class Counts:
    """The figures that `status` shows. They are saved, for when the backend is down."""

    memories: dict[str, int] = attrs.field(factory=dict)
    """Active memories by scope."""
    missing_vectors: int = 0
    inbox: int = 0
    held: int = 0
    """How much of the inbox is only in the backend's memory."""
    has_model: bool | None = None


@attrs.frozen
class CountsRequest(Request[Counts]):
    pass


@attrs.frozen
class Progress:
    missing_vectors: int


@attrs.frozen
class ProgressRequest(Request[Progress]):
    scopes: list[str]


@attrs.frozen
class BackupRequest(Request[Nothing]):
    path: str


@attrs.frozen
class ShutdownRequest(Request[Nothing]):
    pass
