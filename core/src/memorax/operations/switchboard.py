"""Calling operations from the backend's own threads, where extensions run."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from json import loads

from memorax.connection.calls import Json
from memorax.settings import codec
from memorax.settings.home import Home

Line = Callable[[bytes], Awaitable[bytes]]


class Switchboard:
    """Unlike a call over HTTP, this starts no backend and does not keep one from going idle."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.lines: Mapping[str, Line] = {}

    def __call__(self, home: Home, operation: str, request: Json) -> Json:
        async def answer() -> bytes:
            return await self.lines[operation](codec.encode(request))

        response: Json = loads(asyncio.run_coroutine_threadsafe(answer(), self._loop).result())
        return response
