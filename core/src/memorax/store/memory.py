"""`Memory`, the value that MemoraX keeps.

A new field is simplest in `Notes` (`api/records.py`), which is stored and exported as JSON. One on
`Memory` itself also needs a column in `rows.py` and a place in `Record`. Either way, raise the
format in `format.py` and add a step to `migrations.py`, so that no older release drops the field.
"""

import json
from datetime import datetime

import attrs

from memorax.api.records import NO_NOTES, Notes, Revision, Source, Status
from memorax.settings.codec import derive_id

TURN, FACT, COMMIT, PLAN, LESSON = "turn", "fact", "commit", "plan", "lesson"
_NO_SOURCE = Source()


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
    source: Source = _NO_SOURCE
    files: tuple[str, ...] = ()
    status: Status = Status.ACTIVE
    revision: int = 1
    history: tuple[Revision, ...] = ()
    notes: Notes = NO_NOTES
    data: str = "{}"
    """A JSON object owned by the kind. The core reads only `status` and `tags`."""
    arrival: int = attrs.field(default=0, eq=False)
    """Orders memories with the same date."""

    @property
    def whole_text(self) -> str:
        return f"{self.user}\n\n{self.text}".strip() if self.user else self.text

    @property
    def is_saved(self) -> bool:
        """Whether somebody wrote it down to hold, unlike a line of a conversation or a commit."""
        is_talk = self.user or (self.source.session and not self.notes.saved and self.kind == FACT)
        return self.kind not in (TURN, PLAN, COMMIT) and not is_talk

    @property
    def order(self) -> tuple[datetime, int]:
        return self.created_at, self.arrival

    @property
    def labels(self) -> tuple[str, ...]:
        """Shown beside it and found by search, such as a task's "done" or "#billing"."""
        if self.data == "{}":
            return ()
        data = json.loads(self.data)
        status, tags = data.get("status"), data.get("tags")
        labels = [status, *(f"#{tag}" for tag in tags)] if isinstance(tags, list) else [status]
        return tuple(label for label in labels if isinstance(label, str) and label)

    @property
    def circumstances(self) -> tuple[str, ...]:
        """How a turn or plan came about, where that is not the usual way."""
        notes = self.notes
        marks = {"unfinished": notes.unfinished, "headless": notes.headless}
        marks["rewound"] = notes.rewound and self.status is Status.ARCHIVED
        return (*(mark for mark, holds in marks.items() if holds), *self.authorship)

    @property
    def authorship(self) -> tuple[str, ...]:
        """Whose words these are, if not the user's or their agent's."""
        shared = [f"shared by {self.source.author}"] * bool(self.source.author)
        return (*["written by a model"] * self.notes.by_model, *shared)

    def wordings(self) -> list[tuple[str, str]]:
        """Give user and text as they are now, and as they were before."""
        return [(self.user, self.text), *((old.user, old.text) for old in self.history)]

    def tombstone(self, *, withdrawn: bool = False) -> "Memory":
        """Keep just enough to turn the memory away when an import brings it again."""
        return Memory(
            scope=self.scope,
            id=self.id,
            kind=self.kind,
            text="",
            created_at=self.created_at,
            source=Source(checkout=self.source.checkout),
            status=Status.FORGOTTEN,
            notes=Notes(withdrawn=withdrawn, copied=self.notes.copied),
            arrival=self.arrival,
        )

    def digest(self) -> str:
        return derive_id(self.user, self.text)
