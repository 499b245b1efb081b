"""One scope's memories by id."""

from collections.abc import Iterator, Mapping

from memorax.store import rows
from memorax.store.concurrency import paced
from memorax.store.memory import Memory
from memorax.store.snapshots import Snapshot


class Shelf(Mapping[str, Memory]):
    """Those of a snapshot are read as they are asked for."""

    def __init__(self, snapshot: Snapshot | None = None) -> None:
        self.snapshot: Snapshot | None = None
        self.since_base: dict[str, None] = {}
        """The ids that have changed since the snapshot's base, in order."""
        self._items: dict[str, Memory | int] = {}
        self._is_read = True
        if snapshot:
            self.rest_on(snapshot)

    def rest_on(self, snapshot: Snapshot) -> None:
        self.snapshot, self.since_base = snapshot, {}
        self._items, self._is_read = snapshot.value("shelf"), False
        for memory in map(rows.unpacked, snapshot.tail.memories):
            self.put(memory)

    def put(self, memory: Memory) -> None:
        self._items[memory.id] = memory
        if self.snapshot:
            self.since_base[memory.id] = None

    async def read_all(self) -> None:
        """After this, a loop over all is quick."""
        if not self._is_read:
            async for key in paced(list(self._items)):
                self[key]
            self._is_read = True

    def __getitem__(self, key: str) -> Memory:
        if isinstance(item := self._items[key], int):
            assert self.snapshot
            item = self._items[key] = self.snapshot.memories[item]
        return item

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)
