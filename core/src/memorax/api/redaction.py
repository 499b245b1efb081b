"""The request that finds, and masks, the secrets that stored memories hold."""

import attrs

from memorax.api.request import Request, names


@attrs.frozen(kw_only=True)
class Exposed:
    id: str
    scope: str
    matches: list[str]
    """Each value's beginning, with the words around it."""


@attrs.frozen
class Redacted:
    memories: list[Exposed]


@attrs.frozen(kw_only=True)
class RedactRequest(Request[Redacted]):
    """In all projects, or just in the memories whose ids begin so."""

    ids: tuple[str, ...] = attrs.field(default=(), converter=names)
    dry_run: bool = False
