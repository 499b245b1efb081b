"""The running backend's parts, as operations receive them."""

import asyncio
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import attrs

from memorax import sdk
from memorax.capture.commit_feed import CommitFeed
from memorax.capture.definitions import Definitions
from memorax.capture.worker import Worker
from memorax.embedding.encoder import load_encoder
from memorax.lessons.book import LessonBook
from memorax.operations.opening import open_library
from memorax.operations.switchboard import Switchboard
from memorax.operations.visitors import Visitors
from memorax.plugins.discovery import Plugins, discover
from memorax.recall.indexes import Indexes
from memorax.recall.meaning import RECIPE
from memorax.scope.locator import Location, Locator
from memorax.scope.registry import Move
from memorax.scope.sessions import Sessions
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.staleness.judging import Inspector
from memorax.store.imports import Imports
from memorax.store.library import Library
from memorax.store.vectors import VectorStore
from memorax.trace.journal import Journal

logger = logging.getLogger(__name__)


@attrs.frozen(kw_only=True)
class Services:
    home: Home
    plugins: Plugins
    library: Library
    vectors: VectorStore
    indexes: Indexes
    lessons: LessonBook
    journal: Journal
    locator: Locator
    sessions: Sessions
    worker: Worker
    imports: Imports
    commit_feed: CommitFeed
    switchboard: Switchboard
    inspector: Inspector
    definitions: Definitions
    visitors: Visitors
    # Of their own, so that a stuck extension cannot hold up a hook's write to the inbox.
    extension_threads: ThreadPoolExecutor = attrs.field(factory=lambda: ThreadPoolExecutor(8))
    documents: dict[tuple[str, str], list[sdk.Document]] = attrs.field(factory=dict)
    """Those that are stored, by scope and work tree."""
    alarms: dict[str, asyncio.Event] = attrs.field(factory=dict)
    """Each wakes one extension's background work."""
    erasing: asyncio.Lock = attrs.field(factory=asyncio.Lock)
    stopping: asyncio.Event = attrs.field(factory=asyncio.Event)

    @classmethod
    async def open(cls, home: Home) -> Self:
        library = await open_library(home)
        plugins = discover()
        for plugin in plugins.found:
            if plugin.error:
                logger.warning(
                    "the plugin %s was not loaded: %s", plugin.distribution, plugin.error
                )
        vectors = await VectorStore.open(home.store, RECIPE)
        journal = await Journal.open(home)
        indexes = Indexes(
            library, vectors, load_encoder(home.root), await vectors.missing(library.table)
        )

        async def carry_out(move: Move) -> None:
            await library.move(move.source, move.target, checkout=move.checkout, heir=move.heir)

        locator, sessions, switchboard = Locator(home, carry_out), Sessions(home), Switchboard()
        definitions = Definitions(home, plugins, switchboard)
        lessons = LessonBook(library, locator.pools_lessons)
        imports = Imports(home)
        feed = CommitFeed(home, imports, locator, library)
        return cls(
            home=home,
            plugins=plugins,
            library=library,
            vectors=vectors,
            indexes=indexes,
            lessons=lessons,
            journal=journal,
            locator=locator,
            sessions=sessions,
            worker=Worker(
                home,
                plugins,
                sessions,
                locator,
                library,
                journal,
                switchboard,
                definitions,
                lessons,
                feed,
            ),
            imports=imports,
            commit_feed=feed,
            inspector=Inspector(definitions),
            definitions=definitions,
            visitors=Visitors(home),
            switchboard=switchboard,
        )

    async def locate(self, cwd: str) -> Location:
        if not os.path.isabs(cwd) or "\0" in cwd:
            raise MemoraxError(f"cwd {cwd[:200]!r} is not an absolute path.", "give one.")
        return await self.locator.folder(Path(cwd))
