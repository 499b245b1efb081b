"""Work through the inbox. An entry goes only once its turn is committed, or proven useless."""

import asyncio
import contextlib
import logging
import time

import attrs

from memorax import sdk
from memorax.api.client import Transport
from memorax.api.trace import TraceEvent
from memorax.capture.commit_feed import CommitFeed
from memorax.capture.recorder import Recorder
from memorax.hosts.plugin_host import project_host
from memorax.inbox.queue import Entry, Inbox
from memorax.plugins.adapter import Adapter, PluginFailed
from memorax.plugins.discovery import Plugins
from memorax.plugins.turns import abandoned, abandoned_by
from memorax.redaction.cleaner import Cleaner
from memorax.scope.drafts import Drafts
from memorax.scope.locator import Location, Locator
from memorax.scope.sessions import Session, Sessions
from memorax.settings.config import load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store.table import Unwritable
from memorax.trace.journal import Journal

_PATIENCE_SECONDS = 10
_OVERDUE_PATIENCE_SECONDS = 1
_FIRST_RETRY_SECONDS = 0.05
# Hooks on the slow path write entries without telling the backend.
_POLL_SECONDS = 1.0
logger = logging.getLogger(__name__)


@attrs.frozen
class _Retry:
    since: float
    due: float


@attrs.define
class Worker:
    _home: Home
    _plugins: Plugins
    _sessions: Sessions
    _locator: Locator
    _journal: Journal
    _transport: Transport
    _recorder: Recorder
    _commit_feed: CommitFeed
    _wake: asyncio.Event = attrs.field(factory=asyncio.Event, init=False)
    _retries: dict[str, _Retry] = attrs.field(factory=dict, init=False)
    _is_stalled: bool = attrs.field(default=False, init=False)

    @property
    def _inbox(self) -> Inbox:
        return Inbox(self._home)

    def wake(self) -> None:
        self._wake.set()

    async def run_forever(self) -> None:
        """Raises if the store fails, which leaves the entry in place for the next run."""
        self._inbox.take_back_failed()
        self._inbox.remove_abandoned()
        while True:
            self._wake.clear()
            try:
                self._inbox.take_in_overflow()
                await self._work_through(self._inbox.names() if self._rules_are_readable() else [])
                self._is_stalled = False
            except (OSError, Unwritable) as error:
                self._stall(error)
            waits = [retry.due - time.monotonic() for retry in self._retries.values()]
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), min([_POLL_SECONDS, *waits]))

    async def _work_through(self, names: list[str]) -> None:
        # A retry whose entry was erased would be due for ever.
        self._retries = {name: self._retries[name] for name in self._retries.keys() & names}
        for name in names:
            if name not in self._retries or self._retries[name].due <= time.monotonic():
                await self._attempt(name)
                await asyncio.sleep(0)

    def _stall(self, error: Exception) -> None:
        """Nothing overtakes the entry that could not be written, so the order holds."""
        if not self._is_stalled:
            logger.warning("turns wait until they can be written: %s", error)
            self._journal.record(TraceEvent(step="capture", outcome="waiting", detail=str(error)))
        self._is_stalled = True
        self._retries.clear()

    def _rules_are_readable(self) -> bool:
        try:
            load_config(self._home)
        except MemoraxError:
            return False
        return True

    async def _attempt(self, name: str) -> None:
        retry = self._retries.pop(name, None)
        since = retry.since if retry else time.monotonic()
        try:
            entry = self._inbox.read(name)
            adapter = self._plugins.adapter(entry.client)
        except FileNotFoundError:
            return None  # erased meanwhile
        except MemoraxError as error:
            return self._set_aside(name, error)
        session = self._sessions.get(entry.client, entry.event.session)
        try:
            if await self._handle(name, entry, adapter, session):
                return self._inbox.remove(name)
            cause = "incomplete"
        except PluginFailed as error:
            return self._set_aside(name, error)
        except sdk.Unreadable as error:
            cause = f"unreadable: {error}"  # perhaps caught in the middle of a write
        patience = _OVERDUE_PATIENCE_SECONDS if entry.overdue else _PATIENCE_SECONDS
        if (waited := time.monotonic() - since) < patience:
            delay = min(max(waited, _FIRST_RETRY_SECONDS), _POLL_SECONDS)
            self._retries[name] = _Retry(since, time.monotonic() + delay)
        else:
            self._recorder.skip(session, entry.event, cause)
            self._inbox.remove(name)

    async def _handle(self, name: str, entry: Entry, adapter: Adapter, session: Session) -> bool:
        event, was_paired = entry.event, entry.paired
        location = await self._locator.session(session, event.cwd, adapter)
        allowed = location is None or location.policy.captures(entry.client)
        session.first_hook = session.first_hook and min(session.first_hook, event.at)
        session.kept_out |= entry.withheld or not allowed
        if allowed:
            await self._close_open_turn(adapter, session, event)
        if isinstance(event, sdk.PromptSubmitted):
            session.prompt = event if allowed and not entry.withheld else None
            session.prompt_answered = False
        elif isinstance(event, sdk.ContextCleared):
            session.clear_context(event.at)
        if entry.withheld or not allowed:
            session.drafts = Drafts()
        elif adapter.client.in_parts and not was_paired and (due := session.drafts.take(event)):
            event, prompt = due
            entry = attrs.evolve(entry, event=event, paired=True, prompt=prompt)
        self._sessions.write(session)

        if location and allowed:
            if not isinstance(event, sdk.PromptSubmitted):  # whose recall is being waited for
                self._commit_feed.notice(location)
            for text in () if session.is_guarded else entry.remember:
                await self._remember(location, text)
        if not isinstance(event, sdk.TurnEnded | sdk.TurnsDelivered):
            return True
        if entry.withheld or not allowed:
            self._recorder.skip(session, event, "project_rule")
        elif isinstance(event, sdk.TurnsDelivered):
            if entry.missed:
                turns = await asyncio.to_thread(_from_history, adapter, event.session, entry.missed)
                event = attrs.evolve(event, turns=turns)
            await self._recorder.capture(adapter, session, event)
        else:
            prompt = entry.prompt if entry.paired else _prompt_for(event, session, adapter.client)
            done = False
            try:
                done = await self._recorder.capture(adapter, session, event, prompt)
            finally:
                if not done and not was_paired:
                    paired = attrs.evolve(entry, paired=True, prompt=prompt)
                    self._inbox.write(name, paired, durable=True, may_hold=True)
            return done
        return True

    async def store_open_turns(self, scope: str, newcomer: Session) -> None:
        """A session that hit a limit runs no further hook, yet another may carry on its work.

        One that is in fact still at work replaces what is stored here when it ends.
        """
        for session in self._sessions.with_open_turns():
            prompt = session.prompt
            is_here = session is not newcomer and self._locator.pinned_scope(session) == scope
            if is_here and prompt and prompt.record:
                with contextlib.suppress(MemoraxError, OSError):
                    adapter, end = self._plugins.adapter(session.client), abandoned(prompt)
                    location = await self._locator.session(session, end.cwd, adapter)
                    if location and location.policy.captures(session.client):
                        await self._recorder.capture(
                            adapter, session, end, prompt, only_if_open=True
                        )

    async def _close_open_turn(self, adapter: Adapter, session: Session, event: sdk.Event) -> None:
        """No hook tells of an interrupt, so the session's next event stands in for one."""
        prompt = None if session.prompt_answered else session.prompt
        if not (prompt and (end := abandoned_by(event, prompt))):
            return
        end, is_done = session.drafts.filled(end), False
        with contextlib.suppress(sdk.Unreadable, PluginFailed):
            is_done = await self._recorder.capture(adapter, session, end, prompt)
        if not is_done:  # tried at once to keep the order, and from now on like any other end
            entry = Entry(
                client=session.client, event=end, paired=True, prompt=prompt, overdue=True
            )
            self._inbox.write(self._inbox.new_name(), entry, durable=True, may_hold=True)
            self.wake()
        session.prompt_answered = True

    async def _remember(self, location: Location, text: str) -> None:
        text = Cleaner.of(self._home)(text)
        for extension in self._plugins.extensions:
            host = project_host(self._home, extension.name, location, transport=self._transport)
            try:
                await asyncio.to_thread(extension.remember, host, text)
            except MemoraxError as error:
                # As a plugin's failure, the entry is kept for the next start.
                raise PluginFailed(f"a `remember:` line was not saved: {error}") from error

    def _set_aside(self, name: str, error: MemoraxError) -> None:
        logger.warning("inbox entry %s waits for the next start: %s", name, error)
        self._journal.record(TraceEvent(step="capture", outcome="failed", detail=str(error)))
        self._inbox.set_aside(name)


def _from_history(adapter: Adapter, session: str, ids: tuple[str, ...]) -> tuple[sdk.Turn, ...]:
    past = (p for p in adapter.sessions(None) if isinstance(p, sdk.PastSession) and p.id == session)
    found = (turn for each in past for turn in adapter.history(each))
    return tuple(turn for turn in found if isinstance(turn, sdk.Turn) and turn.id in ids)


def _prompt_for(
    event: sdk.TurnEnded, session: Session, client: sdk.Client
) -> sdk.PromptSubmitted | None:
    # If a prompt hook was missed, the next answer must not be paired with the prompt before it.
    is_spent = session.prompt_answered and not event.revises
    return None if is_spent and client.authority is sdk.Authority.HOOK_PAIR else session.prompt
