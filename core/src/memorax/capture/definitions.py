"""Asking extensions where names are defined."""

import logging
from collections.abc import Sequence

import attrs

from memorax.capture.host import Caller, PluginHost
from memorax.plugins.discovery import Plugins
from memorax.scope.locator import Location
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

logger = logging.getLogger(__name__)


@attrs.frozen
class Definitions:
    _home: Home
    _plugins: Plugins
    _caller: Caller

    def __call__(self, location: Location, names: Sequence[str]) -> dict[str, list[str]] | None:
        """Blocks, so call it in a thread. None if no extension can tell."""
        for extension in self._plugins.extensions if names else ():
            host = PluginHost(self._home, extension.name, location, caller=self._caller)
            try:
                if (found := extension.definitions(host, names)) is not None:
                    return found
            except MemoraxError as error:
                logger.warning("%s", error)
        return None
