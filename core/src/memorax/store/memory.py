"""The value that MemoraX keeps."""

import enum
from datetime import datetime

import attrs

from memorax.settings.codec import derive_id

TURN, FACT, COMMIT = "turn", "fact", "commit"


class Status(enum.StrEnum):
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"
    FORGOTTEN = "forgotten"


@attrs.frozen(kw_only=True, weakref_slot=False)
class Source:
    client: str = ""
    session: str = ""
    checkout: str = ""
    branch: str = ""
    commit: str = ""


@attrs.frozen(kw_only=True)
class Revision:
    """What a memory said until `replaced_at`."""

    replaced_at: datetime
    user: str = ""
    text: str


@attrs.frozen(kw_only=True, weakref_slot=False)
class Memory:
    scope: str
    id: str
    kind: str
    user: str = ""
    """The user's words, if this is a turn."""
    text: str
    """The answer of a turn; all there is of any other memory."""
    created_at: datetime
    source: Source = Source()
    files: tuple[str, ...] = ()
    status: Status = Status.ACTIVE
    revision: int = 1
    history: tuple[Revision, ...] = ()
    data: str = "{}"
    """A JSON object owned by the kind."""
    arrival: int = attrs.field(default=0, eq=False)
    """Orders memories with the same date."""

    @property
    def whole_text(self) -> str:
        return f"{self.user}\n\n{self.text}".strip() if self.user else self.text

    @property
    def order(self) -> tuple[datetime, int]:
        return self.created_at, self.arrival

    def digest(self) -> str:
        return derive_id(self.user, self.text)
