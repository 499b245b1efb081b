"""The events of the trace, and the request for them."""

from datetime import UTC, datetime

import attrs

from memorax.api.request import POSITIVE, Request, names
from memorax.text.display import well_formed


@attrs.frozen(kw_only=True)
class TraceEvent:
    at: datetime = attrs.field(factory=lambda: datetime.now(UTC))
    step: str
    """hook, recall, pointer, notes, lesson, file or capture."""
    outcome: str
    client: str = ""
    session: str = attrs.field(default="", converter=well_formed)
    scope: str = ""
    """Empty if the event failed before its scope was known."""
    detail: str = attrs.field(default="", converter=well_formed)
    memories: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...])
    quoted: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...])
    """All turns of the quoted episodes. The other `memories` of a recall got pointers."""
    prompt: str = ""
    """The beginning of the prompt, or of the command or the files that led to this, redacted."""
    context: str = ""
    """Exactly what was injected."""


@attrs.frozen
class Trace:
    events: list[TraceEvent]


@attrs.frozen(kw_only=True)
class TraceRequest(Request[Trace]):
    """Give the latest events of the trace, oldest first."""

    all_scopes: bool = False
    session: str = ""
    limit: int = attrs.field(default=20, validator=POSITIVE)
    steps: tuple[str, ...] = attrs.field(default=(), converter=names)
    before: datetime | None = None
