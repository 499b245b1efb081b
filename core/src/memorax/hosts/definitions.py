"""Ask extensions where names are defined."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

import attrs

from memorax.api.client import Transport
from memorax.hosts.plugin_host import project_host
from memorax.plugins.discovery import Plugins
from memorax.scope.locator import Location
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_SLOW_SECONDS, _REST_SECONDS = 0.9, 2
logger = logging.getLogger(__name__)


@attrs.frozen
class Definitions:
    _home: Home
    _plugins: Plugins
    _transport: Transport
    _resting: dict[Path, float] = attrs.field(factory=dict, init=False)

    def __call__(self, location: Location, names: Sequence[str]) -> dict[str, list[str]] | None:
        """Blocks, so call it in a thread. None if no extension can tell."""
        root, began = location.place.root, time.monotonic()
        if not names or began < self._resting.get(root, 0):
            return None
        for extension in self._plugins.extensions:
            host = project_host(self._home, extension.name, location, transport=self._transport)
            try:
                if (found := extension.definitions(host, names)) is not None:
                    return found
            except MemoraxError as error:
                logger.warning("%s", error)
        # Or each result of a search would wait for the same busy index in turn.
        if (now := time.monotonic()) - began > _SLOW_SECONDS:
            self._resting[root] = now + _REST_SECONDS
        return None
