"""The backend's chores."""

import asyncio
import contextlib
import os
import time
from datetime import timedelta
from pathlib import Path

from memorax.operations.health import current_counts
from memorax.operations.services import Services
from memorax.settings import codec
from memorax.settings.config import Config, load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically

_TICK_SECONDS = 2
_SWEEP_SECONDS = 3600
_FIRST_SWEEP_SECONDS = 60


class Upkeep:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._last_use = time.monotonic()
        self._saved_counts = b""
        self._config = Config()

    def note_use(self) -> None:
        self._last_use = time.monotonic()

    async def tick_forever(self) -> None:
        services = self._services
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            with contextlib.suppress(MemoraxError):
                self._config = load_config(services.home)
            idle = time.monotonic() - self._last_use > 60 * self._config.backend.idle_minutes
            # Without its lock file, the home has been deleted and another backend could start.
            if idle or not os.path.exists(services.home.lock):  # noqa: ASYNC240
                return services.stopping.set()
            await self.save()

    async def sweep_forever(self) -> None:
        services = self._services
        await asyncio.sleep(_FIRST_SWEEP_SECONDS)
        while True:
            retention = timedelta(days=load_config(services.home).trace.retention_days)
            await services.journal.expire(retention)
            await asyncio.to_thread(services.sessions.remove_expired)
            for table in (services.library.table, services.vectors.table, services.journal.table):
                await table.compact()
            await asyncio.sleep(_SWEEP_SECONDS)

    async def save(self) -> None:
        counts = codec.encode(current_counts(self._services))
        if counts != self._saved_counts:
            write_atomically(Path(self._services.home.counts), counts, durable=False)
            self._saved_counts = counts
        await self._services.journal.flush()
