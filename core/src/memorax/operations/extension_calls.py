"""Call a hook of all extensions at once, within a time limit."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar

from memorax import sdk
from memorax.api.request import Agent
from memorax.hosts.plugin_host import project_host
from memorax.operations.services import Services
from memorax.plugins.extension import Extension
from memorax.scope.locator import Location
from memorax.settings.errors import MemoraxError

_T = TypeVar("_T")
logger = logging.getLogger(__name__)


def host_of(
    services: Services, extension: Extension, location: Location, agent: Agent | None = None
) -> sdk.Host:
    return project_host(
        services.home, extension.name, location, agent, transport=services.in_process
    )


async def gather(
    services: Services, hook: str, ask: Callable[[Extension], list[_T]], seconds: float
) -> tuple[list[_T], bool]:
    """Give what the extensions answered in time, and whether all of them did."""
    loop = asyncio.get_running_loop()
    extensions = [each for each in services.plugins.extensions if each.has(hook)]
    calls = [loop.run_in_executor(services.extension_threads, ask, each) for each in extensions]
    done = (await asyncio.wait(calls, timeout=seconds))[0] if calls else set()
    answers, complete = [], len(done) == len(calls)
    for extension, call in zip(extensions, calls, strict=True):
        if call.cancel():
            logger.warning("the plugin %s took too long in %s", extension.name, hook)
            continue
        try:
            answers += call.result()
        except MemoraxError as error:
            logger.warning("%s", error)
            complete = False
    return answers, complete
