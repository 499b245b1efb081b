"""Call operations from the backend's own threads, where extensions run."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from json import loads

from memorax.connection.calls import Json
from memorax.settings import codec

_Handler = Callable[[bytes], Awaitable[bytes]]


class InProcess:
    """A transport. Unlike HTTP, it starts no backend and does not keep one from going idle."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.handlers: Mapping[str, _Handler] = {}

    def __call__(self, operation: str, request: Json) -> Json:
        async def answer() -> bytes:
            return await self.handlers[operation](codec.encode(request))

        response: Json = loads(asyncio.run_coroutine_threadsafe(answer(), self._loop).result())
        return response
