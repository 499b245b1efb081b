"""Store the new commits of projects whose history was imported, in the background."""

import asyncio
import logging
import time
from collections.abc import Sequence
from pathlib import Path

import attrs

from memorax.api.imports import Import
from memorax.capture.commits import commit_id, list_commits, read_listed
from memorax.capture.records import memory_of
from memorax.capture.rewrites import without_rewrites
from memorax.capture.versions import keep
from memorax.redaction.cleaner import Cleaner
from memorax.scope.locator import Location, Locator
from memorax.settings.config import Mode
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.staleness.anchors import anchored
from memorax.store.imports import Imports
from memorax.store.library import Library
from memorax.store.memory import Memory
from memorax.store.table import Unwritable

_BATCH = 200
_UNKNOWN_HEAD_SECONDS = 60
logger = logging.getLogger(__name__)


@attrs.define
class CommitFeed:
    _home: Home
    _imports: Imports
    _locator: Locator
    _library: Library
    _waiting: dict[Path, Location] = attrs.field(factory=dict, init=False)
    _read: dict[Path, tuple[Import, str]] = attrs.field(factory=dict, init=False)
    """For each work tree, the import and the HEAD for which it was last read."""
    _wake: asyncio.Event = attrs.field(factory=asyncio.Event, init=False)

    def notice(self, location: Location) -> None:
        """Have a work tree looked at soon. This touches no file, so any request may call it."""
        if location.place.repository and location.policy.mode is not Mode.OFF:
            self._waiting[location.place.root] = location
            self._wake.set()

    def imports_of(self, scope: str) -> list[Import]:
        """Give the imports of a project's commits, newest first. At most one follows."""
        records = self._imports.newest_first()
        return [r for r in records if r.checkout and self._locator.scope_of(r.checkout) == scope]

    async def stop(self, scope: str) -> None:
        for record in self.imports_of(scope):
            if record.follows:
                await self._imports.save(attrs.evolve(record, follows=False))

    async def run_forever(self) -> None:
        while True:
            while self._waiting:
                root, location = self._waiting.popitem()
                try:
                    await self._catch_up(location)
                except (MemoraxError, OSError, Unwritable) as error:
                    logger.warning("the new commits of %s wait: %s", root, error)
            self._wake.clear()
            await self._wake.wait()

    def _follower(self, scope: str) -> Import | None:
        return next((record for record in self.imports_of(scope) if record.follows), None)

    async def _catch_up(self, location: Location) -> None:
        root, repository, scope = location.place.root, location.place.repository, location.scope
        if not (repository and (record := self._follower(scope))):
            return
        # The reftable format keeps HEAD in no file that can be read here.
        head = repository.head()[1] or str(time.monotonic() // _UNKNOWN_HEAD_SECONDS)
        state = attrs.evolve(record, writes=()), head
        if self._read.get(root) == state:
            return
        # The store tells what is new. A last commit could vanish, or be another branch's.
        shelf = await self._library.shelf(scope)

        def unknown() -> list[str]:
            known = ((c, shelf.get(commit_id(c))) for c in list_commits(root, record.since))
            return [commit for commit, memory in known if not memory or memory.notes.withdrawn]

        commits = await asyncio.to_thread(unknown)
        for start in range(0, len(commits), _BATCH):
            found = await asyncio.to_thread(self._memories, location, commits[start:][:_BATCH])
            found = await without_rewrites(shelf, found, root)
            async with self._imports.lock:
                if not (still := self._follower(scope)) or still.id != record.id:
                    return
                await keep(self._library, scope, found, self._imports.witness(record))
        self._read[root] = state

    def _memories(self, location: Location, commits: Sequence[str]) -> list[Memory]:
        clean, records = Cleaner.of(self._home), read_listed(location.place.root, commits)
        memories = (
            memory_of(each, location.scope, location.checkout.id, clean) for each in records
        )
        return anchored((memory for memory in memories if memory.whole_text), location)
