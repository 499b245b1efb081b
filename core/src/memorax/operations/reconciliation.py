"""Have extensions bring their files and the store in step, at the moments when it matters."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs

from memorax.api.client import Transport
from memorax.api.records import PERSONAL_KINDS
from memorax.hosts.plugin_host import project_host
from memorax.plugins.discovery import Plugins
from memorax.scope.locator import Location, location_of
from memorax.scope.places import Place, read_place
from memorax.scope.registry import USER_SCOPE, Registry, ScopeKind
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store.library import Library

_SECONDS = 20
# The prompt that started the backend goes first.
_FIRST_SWEEP_SECONDS = 2
logger = logging.getLogger(__name__)


@attrs.define
class Reconciler:
    _home: Home
    _plugins: Plugins
    _library: Library
    _transport: Transport
    # Of their own, since a thread of any other pool may be waiting for these.
    _threads: ThreadPoolExecutor = attrs.field(factory=lambda: ThreadPoolExecutor(4), init=False)
    _changed: dict[str, set[str]] = attrs.field(factory=dict, init=False)
    _passing_on: asyncio.Lock = attrs.field(factory=asyncio.Lock, init=False)
    _alarm: asyncio.Event = attrs.field(factory=asyncio.Event, init=False)

    def __attrs_post_init__(self) -> None:
        self._library.followers.append(self._follow)

    async def at(self, location: Location, changed: Sequence[str] = ()) -> list[str]:
        """Give the files that still hold an earlier state of one of `changed`."""
        if location.place.gone:  # only the files for all projects are left
            return await self.across([USER_SCOPE], changed)
        loop, left = asyncio.get_running_loop(), []
        for extension in self._plugins.extensions:
            if extension.has("memorax_reconcile"):
                host = project_host(self._home, extension.name, location, None, self._transport)
                call = loop.run_in_executor(self._threads, extension.reconcile, host, changed)
                try:
                    left += await asyncio.wait_for(call, _SECONDS)
                except (MemoraxError, TimeoutError) as error:
                    logger.warning("the files of %s are not in step: %r", extension.name, error)
                    left.append(f"the files of the plugin {extension.name}, which failed")
        return left

    async def across(self, scopes: Iterable[str] | None, changed: Sequence[str] = ()) -> list[str]:
        """Visit every known work tree of these scopes, or of all."""
        locations = await asyncio.to_thread(_work_trees, self._home, scopes)
        return sorted({file for each in locations for file in await self.at(each, changed)})

    async def pass_on_changes(self) -> None:
        async with self._passing_on:
            changed, self._changed = self._changed, {}
            for scope, ids in changed.items():
                await self.across([scope], sorted(ids))

    async def run_forever(self) -> None:
        """The first sweep takes in what an earlier release left, and ends what a crash cut off."""
        await asyncio.sleep(_FIRST_SWEEP_SECONDS)
        await self.across(None)
        while await self._alarm.wait():
            self._alarm.clear()
            await self.pass_on_changes()

    async def _follow(self, scope: str, ids: Sequence[str]) -> None:
        shelf = await self._library.lazy_shelf(scope)
        if personal := {key for key in ids if key in shelf and shelf[key].kind in PERSONAL_KINDS}:
            self._changed.setdefault(scope, set()).update(personal)
            self._alarm.set()


def _work_trees(home: Home, scopes: Iterable[str] | None) -> list[Location]:
    """On a copy of the registry, so that looking moves no memories."""
    registry = Registry(home)
    wanted = {USER_SCOPE, *registry.scopes()} if scopes is None else set(scopes)
    roots = [
        root
        for scope in sorted(wanted)
        for checkout in registry.sharing(scope)
        if checkout.path
        for root in checkout.roots or [checkout.path]
    ]
    places = [place for place in map(read_place, map(Path, roots)) if not place.gone]
    if wanted & {USER_SCOPE, ScopeKind.GENERAL}:
        places.append(Place(folder=Path(home.general), root=Path(home.general), projectless=True))
    return [location_of(home, registry, registry.locate(place), place) for place in places]
