"""The way of a turn: from the event that ends it to its memories and lessons."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

import attrs

from memorax import sdk
from memorax.api.trace import TraceEvent
from memorax.capture.guarded_work import without_guarded
from memorax.capture.intake import cleaned
from memorax.capture.misses import clear_misses, note_miss
from memorax.capture.turns import id_of, instructive, keep_turns, memories_of
from memorax.curation.echoes import with_echoes
from memorax.hosts.definitions import Definitions
from memorax.lessons.book import LessonBook
from memorax.plugins.adapter import Adapter
from memorax.plugins.turns import following, is_blank, is_follow_up
from memorax.redaction.cleaner import Cleaner
from memorax.scope.locator import Locator
from memorax.scope.registry import USER_SCOPE
from memorax.scope.sessions import Session, Sessions
from memorax.scope.sources import source_now
from memorax.settings.home import Home
from memorax.staleness.anchors import anchored
from memorax.store.library import Library
from memorax.store.memory import TURN
from memorax.trace.journal import Journal

_LATEST = 100
_EXPECTED = (
    sdk.SkipReason.SUBAGENT,
    sdk.SkipReason.IRRELEVANT,
    sdk.SkipReason.ROLLED_BACK,
    "project_rule",
)


@attrs.frozen
class Recorder:
    _home: Home
    _sessions: Sessions
    _locator: Locator
    _library: Library
    _journal: Journal
    _definitions: Definitions
    _lessons: LessonBook

    async def capture(
        self,
        adapter: Adapter,
        session: Session,
        event: sdk.TurnEnded | sdk.TurnsDelivered,
        prompt: sdk.PromptSubmitted | None = None,
        *,
        only_if_open: bool = False,
    ) -> bool:
        """False while the client's record is not yet written. Project rules have been asked."""
        # 1. Read the turn, and the earlier ones that it revises, from the client's own record.
        turns: Sequence[sdk.Turn]
        revisions: Sequence[sdk.Turn] = ()
        if isinstance(event, sdk.TurnsDelivered):
            turns = event.turns
        else:
            found = await asyncio.to_thread(adapter.materialize, event, prompt)
            is_open = isinstance(found, tuple) and found[-1].unfinished
            if isinstance(found, sdk.NotYet) or (only_if_open and not is_open):
                return False
            if isinstance(found, sdk.Skipped):
                self.skip(session, event, found.reason)
                return True
            turns, revisions = found[-1:], () if only_if_open else found[:-1]

        # 2. Find its project, and ask the rules of those that it worked in. An earlier turn
        # that is not stored there may have been kept out.
        location = await self._locator.session(session, event.cwd, adapter)
        if location is None:
            self.skip(session, event, "no_folder")
            return True
        cwd, whole = event.cwd or location.place.root, turns
        turns = await asyncio.to_thread(
            without_guarded, turns, self._locator, location, session, cwd
        )
        if kept_out := [turn for turn in whole if turn not in turns]:
            await self._untrace_prompts(session, kept_out[0].at)
            self.skip(session, event, "project_rule")
        if whole and not turns:
            session.drafts.discard(prompt)
            session.prompt_answered |= isinstance(event, sdk.TurnEnded) and not only_if_open
            self._sessions.write(session)
            return True
        shelves = [await self._library.shelf(scope) for scope in (location.scope, USER_SCOPE)]
        revisions = [turn for turn in revisions if id_of(session.client, turn.id) in shelves[0]]

        # 3. Redact it.
        clean = Cleaner.of(self._home)
        turns = await asyncio.to_thread(list, (cleaned(t, clean) for t in [*revisions, *turns]))
        if is_follow_up(adapter.client, event):
            earlier = shelves[0].get(id_of(session.client, turns[-1].id))
            turns = [*turns[:-1], following(earlier.text if earlier else "", turns[-1])]
        if any(map(is_blank, turns)):
            self._trace(session, "skipped", "blank")

        # 4. Make memories of it, noting what they only restate and which code they speak of.
        source = source_now(location, session.client, session.id)
        memories = memories_of(turns, location, source, cwd)
        shown = [shelf[key] for key in session.shown for shelf in shelves if key in shelf]
        memories = [with_echoes(m, shown) if m.kind == TURN else m for m in memories]
        memories = await asyncio.to_thread(anchored, memories, location, self._definitions)

        # 5. Commit them, which makes them searchable, and learn from the commands that failed.
        outcomes = await keep_turns(self._library, location.scope, memories, turns, session.client)
        for memory_id, outcome in outcomes.items():
            self._trace(session, outcome, memory=memory_id)
        teaching = instructive(turns, shelves[0], session.client)
        await self._lessons.learn(location.scope, teaching, source, location.place.root)

        # 6. Note how it ended, for the session's next event and for `status`.
        if all(turn.unfinished for turn in turns):
            self._note_miss(session, event, sdk.SkipReason.NO_ANSWER)
        else:
            clear_misses(self._home, session.client)
        if isinstance(event, sdk.TurnEnded) and not only_if_open:
            session.prompt_answered |= _ends(event, prompt) and prompt == session.prompt
            self._sessions.write(session)
        return True

    async def _untrace_prompts(self, session: Session, since: datetime) -> None:
        """A prompt is traced before anyone knows where its turn will work."""
        events = await self._journal.latest(None, session.id, _LATEST, steps=("recall",))
        earlier = [event for event in events if event.at < since]
        # A turn's time may be that of its prompt, or of its answer.
        if times := {event.at for event in events[max(len(earlier) - 1, 0) :] if event.prompt}:
            await self._journal.remove(lambda event: event.at in times)
            await self._journal.table.purge()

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


def _ends(event: sdk.TurnEnded, prompt: sdk.PromptSubmitted | None) -> bool:
    """A background task's report may end while the latest prompt is still without an answer."""
    return not (prompt and prompt.turn and event.turn) or prompt.turn == event.turn
