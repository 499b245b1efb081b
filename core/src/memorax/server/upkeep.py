"""The backend's periodic work, and its exit when it is idle or was replaced."""

import asyncio
import contextlib
import logging
import os
import sys
import time
from collections.abc import Iterator
from datetime import timedelta
from importlib import metadata
from pathlib import Path

import memorax
from memorax.connection import lock
from memorax.connection.launch import backend_python
from memorax.lifecycle.automatic_updates import start_due_work
from memorax.lifecycle.standby import remove_unused
from memorax.operations.backend import current_counts
from memorax.operations.services import Services
from memorax.server.allocator import give_back_memory
from memorax.settings import codec
from memorax.settings.config import Config, load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically

_TICK_SECONDS = 2
_FIRST_REQUEST_SECONDS, _LIGHTEN_SECONDS = 0.05, 1
_OPEN_SCOPES = 6
_SWEEP_SECONDS = 3600
_FIRST_SWEEP_SECONDS = 60
logger = logging.getLogger(__name__)


class _Installation:
    """Notices that the code on disk is no longer the code that runs, whatever its version."""

    def __init__(self) -> None:
        owners = {entry.dist for entry in metadata.entry_points(group="memorax") if entry.dist}
        self._files = [memorax.__file__] + [
            str(file.locate())
            for owner in owners
            for file in owner.files or ()
            if file.match("*.dist-info/RECORD")
        ]
        self._first = self._last = self._look()

    def _look(self) -> list[tuple[str, int, int]]:
        seen = []
        for path in self._files:
            with contextlib.suppress(OSError):
                status = os.stat(path)
                seen.append((path, status.st_ino, status.st_mtime_ns))
        return seen

    def was_replaced(self) -> bool:
        """Or removed. True only at the second look that agrees, so the installer can finish."""
        previous, self._last = self._last, self._look()
        return self._first != self._last == previous


class Upkeep:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._last_use = time.monotonic()
        self._saved_counts = b""
        self._config = Config()
        self._requests = 0
        self._answered = asyncio.Event()
        self._installation = _Installation()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Around each request."""
        self._requests += 1
        self._last_use = time.monotonic()
        try:
            yield
        finally:
            self._requests -= 1
            self._answered.set()

    async def first_lull(self) -> None:
        """Return once the first request has its answer, or if none has come."""
        await asyncio.sleep(_FIRST_REQUEST_SECONDS)
        if self._requests:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._answered.wait(), _TICK_SECONDS)

    async def lighten_forever(self) -> None:
        """Move what is not in use out of memory, and into the snapshots."""
        services, written, given_back = self._services, 0, None
        while True:
            await asyncio.sleep(_LIGHTEN_SECONDS)
            # Not in the middle of an import.
            if written == (written := services.library.last_change):
                await services.snapshot_writer.write()
            services.indexes.unload(but_for=_OPEN_SCOPES)
            services.library.unload(but_for=_OPEN_SCOPES + 1)
            work = written, self._last_use, services.indexes.missing_vectors()
            if work != given_back and time.monotonic() - self._last_use > _LIGHTEN_SECONDS / 2:
                given_back = work
                await asyncio.to_thread(give_back_memory)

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
            # A hook may have started this backend just as an update switched to another Python.
            if self._installation.was_replaced() or backend_python(services.home) != sys.executable:
                logger.info("MemoraX was replaced or removed; the next hook starts what is there")
                return services.stopping.set()
            await self.save()
            automatic = self._config.update.automatic
            await asyncio.to_thread(start_due_work, services.home, automatic=automatic)

    async def sweep_forever(self) -> None:
        services = self._services
        await asyncio.sleep(_FIRST_SWEEP_SECONDS)
        while True:
            retention = timedelta(days=load_config(services.home).trace.retention_days)
            await services.journal.expire(retention)
            await asyncio.to_thread(services.sessions.remove_expired)
            if not lock.is_held(services.home.lifecycle_lock):
                await asyncio.to_thread(remove_unused, services.home)
            for table in (services.library.table, services.vectors.table, services.journal.table):
                await table.compact()
            await asyncio.sleep(_SWEEP_SECONDS)

    async def save(self) -> None:
        counts = codec.encode(current_counts(self._services))
        if counts != self._saved_counts:
            with contextlib.suppress(OSError):  # the worker has logged a full disk, and once
                write_atomically(Path(self._services.home.counts), counts, durable=False)
                self._saved_counts = counts
        await self._services.journal.flush()
