"""Storing the turns that a hook's event led to, and noting why there were none."""

import asyncio
from collections.abc import Sequence

import attrs

from memorax import sdk
from memorax.capture.cleaning import Cleaner
from memorax.capture.definitions import Definitions
from memorax.capture.keeping import source_now
from memorax.capture.misses import clear_misses, note_miss
from memorax.capture.turns import id_of, instructive, keep_turns, memories_of
from memorax.curation.echoes import with_echoes
from memorax.lessons.book import LessonBook
from memorax.plugins.adapter import Adapter
from memorax.plugins.turns import following, is_blank, is_follow_up
from memorax.scope.locator import Locator
from memorax.scope.registry import USER_SCOPE
from memorax.scope.sessions import Session
from memorax.settings.home import Home
from memorax.staleness.anchoring import anchored
from memorax.store.library import Library
from memorax.store.memory import TURN
from memorax.trace.journal import Journal, TraceEvent

_EXPECTED = (
    sdk.SkipReason.SUBAGENT,
    sdk.SkipReason.IRRELEVANT,
    sdk.SkipReason.ROLLED_BACK,
    "project_rule",
)


@attrs.frozen
class Recorder:
    _home: Home
    _locator: Locator
    _library: Library
    _journal: Journal
    _definitions: Definitions
    _lessons: LessonBook

    async def store(
        self,
        adapter: Adapter,
        session: Session,
        event: sdk.TurnEnded | sdk.TurnsDelivered,
        turns: Sequence[sdk.Turn],
        revisions: Sequence[sdk.Turn] = (),
    ) -> None:
        location = await self._locator.session(session, event.cwd, adapter)
        if location is None:
            return self.skip(session, event, "no_folder")
        shelves = [await self._library.shelf(scope) for scope in (location.scope, USER_SCOPE)]
        # An earlier turn that is not stored may have been kept out.
        revisions = [turn for turn in revisions if id_of(session.client, turn.id) in shelves[0]]
        clean = await asyncio.to_thread(
            list, map(Cleaner.of(self._home).turn, [*revisions, *turns])
        )
        if is_follow_up(adapter.client, event):
            earlier = shelves[0].get(id_of(session.client, clean[-1].id))
            clean[-1] = following(earlier.text if earlier else "", clean[-1])
        source = source_now(location, session.client, session.id)
        memories = memories_of(clean, location, source, event.cwd or location.place.root)
        if any(map(is_blank, clean)):
            self._trace(session, "skipped", "blank")
        shown = [shelf[key] for key in session.shown for shelf in shelves if key in shelf]
        memories = [with_echoes(m, shown) if m.kind == TURN else m for m in memories]
        memories = await asyncio.to_thread(anchored, memories, location, self._definitions)
        outcomes = await keep_turns(self._library, location.scope, memories, clean, session.client)
        for memory_id, outcome in outcomes.items():
            self._trace(session, outcome, memory=memory_id)
        teaching = instructive(clean, shelves[0], session.client)
        await self._lessons.learn(location.scope, teaching, source, location.place.root)
        if all(turn.unfinished for turn in clean):
            return self._note_miss(session, event, sdk.SkipReason.NO_ANSWER)
        return clear_misses(self._home, session.client)

    def skip(self, session: Session, event: sdk.Event, reason: str) -> None:
        self._trace(session, "skipped", reason)
        if reason not in _EXPECTED:
            self._note_miss(session, event, reason)

    def _note_miss(self, session: Session, event: sdk.Event, reason: str) -> None:
        """Only where the client announced an answer."""
        if isinstance(event, sdk.TurnEnded) and not event.abandoned:
            turn = f"{session.id} {event.turn or event.at}"
            note_miss(self._home, session.client, turn, reason.partition(":")[0], event.record)

    def _trace(self, session: Session, outcome: str, detail: str = "", memory: str = "") -> None:
        self._journal.record(
            TraceEvent(
                step="capture",
                outcome=outcome,
                detail=detail,
                client=session.client,
                session=session.id,
                scope=self._locator.pinned_scope(session),
                memories=(memory,) if memory else (),
            )
        )
