"""The running backend's parts, as operations receive them."""

import asyncio
import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import attrs

from memorax import sdk
from memorax.api.trace import TraceEvent
from memorax.capture.commit_feed import CommitFeed
from memorax.capture.recorder import Recorder
from memorax.capture.worker import Worker
from memorax.embedding.encoder import Encoder
from memorax.hosts.browser_auth import Visitors
from memorax.hosts.definitions import Definitions
from memorax.hosts.in_process import InProcess
from memorax.lessons.book import LessonBook
from memorax.operations.reconciliation import Reconciler
from memorax.plugins.discovery import Plugins, discover
from memorax.recall.indexes import Indexes
from memorax.recall.memory_vectors import RECIPE
from memorax.recall.snapshot_writer import SnapshotWriter
from memorax.scope.locator import Location, Locator
from memorax.scope.registry import Move
from memorax.scope.sessions import Session, Sessions
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home, read_note
from memorax.staleness.verdicts import Inspector
from memorax.store.imports import Imports
from memorax.store.library import Library
from memorax.store.startup import open_store
from memorax.store.vectors import VectorStore
from memorax.trace.journal import Journal


@attrs.frozen(kw_only=True)
class Services:
    home: Home
    plugins: Plugins
    library: Library
    vectors: VectorStore
    indexes: Indexes
    snapshot_writer: SnapshotWriter
    lessons: LessonBook
    journal: Journal
    locator: Locator
    sessions: Sessions
    worker: Worker
    imports: Imports
    commit_feed: CommitFeed
    in_process: InProcess
    inspector: Inspector
    definitions: Definitions
    visitors: Visitors
    reconciler: Reconciler
    # Of their own, so that a stuck extension cannot hold up a hook's write to the inbox.
    extension_threads: ThreadPoolExecutor = attrs.field(factory=lambda: ThreadPoolExecutor(8))
    documents: dict[tuple[str, str], list[sdk.Document]] = attrs.field(factory=dict)
    """Those that are stored, by scope and work tree."""
    alarms: dict[str, asyncio.Event] = attrs.field(factory=dict)
    """Each wakes one extension's background work."""
    erasing: asyncio.Lock = attrs.field(factory=asyncio.Lock)
    stopping: asyncio.Event = attrs.field(factory=asyncio.Event)

    @classmethod
    async def open(cls, home: Home, encoder: Future[Encoder | None]) -> Self:
        vectors, journal = VectorStore(home.store, RECIPE), Journal(home)
        library, missing_vectors = await open_store(home, vectors)
        plugins = discover(later=read_note(home.client_plugins).split("\n"))
        indexes = Indexes(library, vectors, encoder.result(), missing_vectors)

        async def carry_out(move: Move) -> None:
            await library.move(move.source, move.target, checkout=move.checkout, heir=move.heir)

        locator, sessions, in_process = Locator(home, carry_out), Sessions(home), InProcess()
        definitions = Definitions(home, plugins, in_process)
        lessons = LessonBook(library, lambda scope: not locator.is_closed(scope))
        imports = Imports(home)
        feed = CommitFeed(home, imports, locator, library)
        recorder = Recorder(home, sessions, locator, library, journal, definitions, lessons)
        return cls(
            home=home,
            plugins=plugins,
            library=library,
            vectors=vectors,
            indexes=indexes,
            snapshot_writer=SnapshotWriter(library, indexes, vectors),
            lessons=lessons,
            journal=journal,
            locator=locator,
            sessions=sessions,
            worker=Worker(home, plugins, sessions, locator, journal, in_process, recorder, feed),
            imports=imports,
            commit_feed=feed,
            inspector=Inspector(definitions),
            definitions=definitions,
            visitors=Visitors(home),
            reconciler=Reconciler(home, plugins, library, in_process),
            in_process=in_process,
        )

    async def locate(self, cwd: str) -> Location:
        if not os.path.isabs(cwd) or "\0" in cwd:
            raise MemoraxError(f"cwd {cwd[:200]!r} is not an absolute path.", "give one.")
        return await self.locator.folder(Path(cwd))

    def trace(
        self, location: Location, session: Session, step: str, outcome: str, **details: Any
    ) -> None:
        """Record an event of a session. `details` are further fields of `TraceEvent`."""
        details |= {"client": session.client, "session": session.id, "scope": location.scope}
        self.journal.record(TraceEvent(step=step, outcome=outcome, **details))
