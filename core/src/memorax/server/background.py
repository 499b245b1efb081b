"""Run each extension's background work, in a thread of its own."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from memorax.hosts.plugin_host import home_host
from memorax.operations.services import Services
from memorax.plugins.extension import Extension
from memorax.settings.errors import MemoraxError

# Gathers the changes of an import into few passes.
_PAUSE_SECONDS = 0.25
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 2, 300
logger = logging.getLogger(__name__)


async def work_forever(services: Services, extension: Extension) -> None:
    alarm = services.alarms[extension.name] = asyncio.Event()

    async def follow(scope: str, ids: Sequence[str]) -> None:
        alarm.set()

    services.library.followers.append(follow)
    host = home_host(services.home, extension.name, transport=services.in_process).outward()
    loop, thread, retry = asyncio.get_running_loop(), ThreadPoolExecutor(1), _FIRST_RETRY_SECONDS
    while True:
        await asyncio.sleep(_PAUSE_SECONDS)
        alarm.clear()
        try:
            seconds = await loop.run_in_executor(thread, extension.background, host)
            retry = _FIRST_RETRY_SECONDS
        except MemoraxError as error:
            logger.warning("%s", error)
            seconds, retry = retry, min(2 * retry, _LAST_RETRY_SECONDS)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(alarm.wait(), seconds)
