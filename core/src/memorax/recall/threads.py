"""The order of memories within their sessions."""

import bisect
from array import array
from collections.abc import Iterator
from typing import Any

from memorax.store.lazy_list import LazyList
from memorax.store.memory import Memory

NONE = -1


class Threads:
    """Links rows to their neighbours, in arrays that ranking can use whole."""

    def __init__(self, memories: LazyList[Memory]) -> None:
        self._memories = memories
        self._rows: dict[tuple[str, str], list[int]] = {}
        self.previous, self.following = array("i"), array("i")
        self.session = array("i")
        """A number that the rows of one session share."""
        self.members: dict[str, list[int]] = {}
        """By a session's id, all rows that it ever had."""

    def state(self) -> Any:
        links = [each.tobytes() for each in (self.previous, self.following, self.session)]
        return self._rows, self.members, links

    def restore(self, state: Any) -> None:
        self._rows, self.members, links = state
        self.previous, self.following, self.session = (array("i", each) for each in links)

    def add(self, row: int, *, linked: bool) -> None:
        source = self._memories[row].source
        linked = linked and bool(source.session)
        rows = self._rows.setdefault((source.client, source.session), []) if linked else []
        at = bisect.bisect(rows, self._memories[row].order, key=lambda r: self._memories[r].order)
        members = self.members.setdefault(source.session, []) if source.session else []
        members.append(row)
        self.session.append(members[0])
        self.previous.append(NONE)
        self.following.append(NONE)
        self._link(rows[at - 1] if at else NONE, row)
        self._link(row, rows[at] if at < len(rows) else NONE)
        rows.insert(at, row)

    def remove(self, row: int) -> None:
        source = self._memories[row].source
        if row in (rows := self._rows.get((source.client, source.session), [])):
            rows.remove(row)
        self._link(self.previous[row], self.following[row])
        self.previous[row] = self.following[row] = NONE

    def before(self, row: int) -> Iterator[int]:
        while (row := self.previous[row]) != NONE:
            yield row

    def after(self, row: int) -> Iterator[int]:
        while (row := self.following[row]) != NONE:
            yield row

    def _link(self, earlier: int, later: int) -> None:
        if earlier != NONE:
            self.following[earlier] = later
        if later != NONE:
            self.previous[later] = earlier
