"""Keep the event loop free: loops that step aside, and loads that happen once."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from typing import Generic, TypeVar

_SLICE_SECONDS = 0.001
_T = TypeVar("_T")


async def paced(items: Iterable[_T]) -> AsyncIterator[_T]:
    """Loop on the event loop, but step aside often enough that no prompt notices."""
    pause_at = time.monotonic() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.monotonic() > pause_at:
            await asyncio.sleep(0)
            pause_at = time.monotonic() + _SLICE_SECONDS


class LoadedOnce(Generic[_T]):
    """One value per scope, loaded at first use. A caller that gives up does not stop the load."""

    def __init__(self, load: Callable[[str], Coroutine[None, None, _T]]) -> None:
        self._load = load
        self._tasks: dict[str, asyncio.Future[_T]] = {}

    def begin(self, scope: str) -> asyncio.Future[_T]:
        task = self._tasks.pop(scope, None)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = asyncio.create_task(self._load(scope))
        self._tasks[scope] = task
        return task

    def begun(self) -> list[str]:
        """The one used last comes last."""
        return list(self._tasks)

    def replace(self, scope: str, value: _T) -> None:
        self._tasks[scope] = asyncio.get_running_loop().create_future()
        self._tasks[scope].set_result(value)

    def drop(self, scope: str) -> None:
        if scope in self._tasks and self._tasks[scope].done():
            del self._tasks[scope]

    async def get(self, scope: str) -> _T:
        return await asyncio.shield(self.begin(scope))
