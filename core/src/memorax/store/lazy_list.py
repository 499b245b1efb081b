"""A list whose first items are read from a snapshot when they are asked for."""

import itertools
from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

_T = TypeVar("_T")


class LazyList(Generic[_T]):
    def __init__(self, count: int = 0, read: Callable[[int], _T] | None = None) -> None:
        self._items: list[_T | None] = [None] * count
        self._read = read

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, at: int) -> _T:
        if (item := self._items[at]) is None:
            assert self._read
            item = self._items[at] = self._read(at % len(self._items))
        return item

    def __setitem__(self, at: int, item: _T) -> None:
        self._items[at] = item

    def __iter__(self) -> Iterator[_T]:
        """Like a list's, it goes on to what is appended meanwhile."""
        return (self[at] for at, _ in enumerate(self._items))

    def append(self, item: _T) -> None:
        self._items.append(item)


def joined(parts: Iterable[bytes]) -> tuple[bytes, bytes]:
    """Give them in one piece, and their bounds, as `split` takes them."""
    listed = list(parts)
    return b"".join(listed), array("q", itertools.accumulate(map(len, listed), initial=0)).tobytes()


def split(data: memoryview, bounds: memoryview, read: Callable[[memoryview], _T]) -> LazyList[_T]:
    at = bounds.cast("q")
    return LazyList(len(at) - 1, lambda n: read(data[at[n] : at[n + 1]]))
