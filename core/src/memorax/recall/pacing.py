import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

_T = TypeVar("_T")
_SLICE_SECONDS = 0.001


async def paced(items: Iterable[_T]) -> AsyncIterator[_T]:
    """Loop on the event loop, but step aside often enough that no prompt notices."""
    pause_at = time.monotonic() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.monotonic() > pause_at:
            await asyncio.sleep(0)
            pause_at = time.monotonic() + _SLICE_SECONDS
