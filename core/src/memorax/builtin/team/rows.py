"""A row of the team store: one shared memory, or the mark that it was taken back."""

import json
import uuid
from datetime import datetime
from typing import Self

import attrs

from memorax import sdk
from memorax.builtin.team.content import Clean, Content, is_label
from memorax.builtin.team.membership import is_name


@attrs.frozen
class Cells:
    """A row as the table holds it. Any member can write anything here."""

    key: str
    """Scope and id, with a slash between."""
    stamp: str
    """New with each write."""
    replaces: str
    """The stamp that the writer saw. The write is dropped if the row has another by then."""
    body: str


@attrs.frozen(kw_only=True)
class Row:
    stamp: str = attrs.field(factory=lambda: uuid.uuid4().hex, eq=False)
    owner: str
    changed_at: int
    """Epoch milliseconds, by the writer's clock."""
    memory: Content | None = None
    forgotten: bool = False
    """Without `memory`: the owner forgot or erased it, and did not just unshare it."""

    @classmethod
    def read(cls, cells: Cells, clean: Clean) -> Self:
        """Raise `Unreadable` for a row that is not valid."""
        try:
            row = sdk.parse_json(cells.body, cls)
        except (OverflowError, OSError, AttributeError) as error:
            raise sdk.Unreadable("a value is out of range or of the wrong type") from error
        memory_id = cells.key.partition("/")[2]
        if not (is_name(row.owner) and memory_id and is_label(memory_id)):
            raise sdk.Unreadable("its owner or id is not valid")
        return attrs.evolve(row, stamp=cells.stamp, memory=row.memory and row.memory.checked(clean))

    def cells(self, key: str, replaces: str) -> Cells:
        body = attrs.asdict(self, filter=attrs.filters.exclude("stamp"))
        return Cells(key, self.stamp, replaces, json.dumps(body, default=datetime.isoformat))
