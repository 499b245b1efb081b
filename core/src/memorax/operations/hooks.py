"""Answering a client's hook."""

import asyncio
import logging
import time
from collections.abc import Iterable

from memorax import sdk
from memorax.capture.intake import queue_event
from memorax.capture.misses import note_miss
from memorax.operations.brief import brief_for
from memorax.operations.extending import offers_for
from memorax.operations.moments import at_tool
from memorax.operations.recalling import recall_in_session
from memorax.operations.services import Services
from memorax.plugins.adapter import Adapter
from memorax.recall.lines import inert, users_words
from memorax.recall.offers import with_offers
from memorax.recall.recollection import Recollection
from memorax.scope.locator import Location
from memorax.scope.sessions import Session
from memorax.settings.config import load_config
from memorax.settings.errors import MemoraxError
from memorax.trace.journal import TraceEvent

# What is left of the hook's patience for the recall itself, once the index is there.
_RECALL_SECONDS = 0.15
_GIT_SECONDS = 0.015
logger = logging.getLogger(__name__)


async def answer_hook(services: Services, client: str, payload: bytes, deadline: float) -> bytes:
    """Returning acknowledges the payload; raising sends the hook down its slow path."""
    adapter = services.plugins.adapter(client)

    def trace(outcome: str, detail: str) -> bytes:
        event = TraceEvent(step="hook", outcome=outcome, detail=detail, client=client)
        services.journal.record(event)
        return b""

    def fail(error: MemoraxError) -> bytes:
        logger.warning("hook %s: %s", client, error)
        return trace("failed", str(error))

    try:
        event = _decoded(services, adapter, payload)
        if isinstance(event, sdk.Skipped):
            return (
                b"" if event.reason is sdk.SkipReason.IRRELEVANT else trace("skipped", event.reason)
            )
        if isinstance(event, sdk.Moment):
            return await _at_moment(services, adapter, event, deadline)
        try:
            await asyncio.to_thread(
                queue_event, services.home, adapter.client, event, may_hold=True
            )
        except MemoraxError as error:
            fail(error)  # a prompt still gets its recall
        try:
            return await _react(services, adapter, event, deadline)
        finally:
            services.worker.wake()
    except MemoraxError as error:
        return fail(error)
    except TimeoutError:
        return trace("skipped", "still_loading")


def _decoded(
    services: Services, adapter: Adapter, payload: bytes
) -> sdk.Event | sdk.Moment | sdk.Skipped:
    """A client whose payloads have changed never reaches the worker, so that is noted here."""
    client, name = adapter.client.id, str(time.time_ns())
    try:
        event = adapter.decode(payload)
    except MemoraxError:
        note_miss(services.home, client, name, "unreadable")
        raise
    if event == sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY):
        note_miss(services.home, client, name, sdk.SkipReason.MISSING_IDENTITY)
    return event


async def _at_moment(
    services: Services, adapter: Adapter, event: sdk.Moment, deadline: float
) -> bytes:
    session = services.sessions.get(adapter.client.id, event.session)
    location = await services.locator.session(session, event.cwd, adapter)
    if location is None or not location.policy.recalls(session.client):
        return b""
    # What the hook no longer waits for must not count as told.
    async with asyncio.timeout(spare := deadline - time.time()):
        if isinstance(event, sdk.SubagentStarted):
            offers = await brief_for(services, location, session, spare, for_subagent=True)
            context, _ = _with_notes(services, location, session, "", offers)
        else:
            context = await at_tool(services, location, session, event)
    if not context:
        return b""
    services.sessions.save(session)
    return adapter.reply(sdk.Reply(context=context, notice="", hook=event.hook))


async def _react(services: Services, adapter: Adapter, event: sdk.Event, deadline: float) -> bytes:
    session = services.sessions.get(adapter.client.id, event.session)
    if isinstance(event, sdk.ContextCleared):
        session.clear_context(event.at)
    if not isinstance(event, sdk.SessionStarted | sdk.ContextCleared | sdk.PromptSubmitted):
        return b""
    location = await services.locator.session(session, event.cwd, adapter)
    if location is None or not location.policy.recalls(session.client):
        return b""
    services.indexes.warm(location.scope)
    if not (isinstance(event, sdk.PromptSubmitted) or (event.hook and not session.is_briefed)):
        return b""

    # A recall that the hook no longer waits for must not count as shown.
    async with asyncio.timeout(deadline - time.time() - _RECALL_SECONDS):
        await services.indexes.of(location.scope)
    offered: list[sdk.Offer | sdk.Notice] = []
    if not session.is_briefed:
        spare = deadline - time.time() - _RECALL_SECONDS
        offered += await brief_for(services, location, session, spare, for_subagent=False)
    found = Recollection()
    if isinstance(event, sdk.PromptSubmitted):
        spare = deadline - time.time() - _RECALL_SECONDS
        offered += await offers_for(services, location, session, event.prompt, spare)
        found = await recall_in_session(services, location, session, event.prompt, _GIT_SECONDS)
    offers = {offer.key: offer for offer in offered if isinstance(offer, sdk.Offer)}
    context, taken = _with_notes(services, location, session, found.context, offers.values())
    session.offered += [offer.key for offer in taken]
    notices = [_notice(found)] if found.choices and load_config(services.home).recall.notice else []
    notices += [inert(each.text) for each in offered if isinstance(each, sdk.Notice)]
    if location.place.notice and not session.notified and isinstance(event, sdk.PromptSubmitted):
        session.notified = True
        notices.append(location.place.notice)
    if not context and not notices:
        return b""
    services.sessions.save(session)
    notice = f"MemoraX: {' '.join(notices)}" if notices else ""
    return adapter.reply(sdk.Reply(context=context, notice=notice, hook=event.hook))


def _with_notes(
    services: Services,
    location: Location,
    session: Session,
    recalled: str,
    offers: Iterable[sdk.Offer],
) -> tuple[str, list[sdk.Offer]]:
    context, taken = with_offers(recalled, offers)
    if taken:
        services.journal.record(
            TraceEvent(
                step="notes",
                outcome="injected",
                client=session.client,
                session=session.id,
                scope=location.scope,
                # Not their text, which erasing a memory or editing a file could not reach here.
                detail="; ".join(offer.title.partition(":")[0] for offer in taken),
            )
        )
    return context, taken


def _notice(found: Recollection) -> str:
    first = found.choices[0].main.memory
    words = " ".join(
        (users_words(found.choices[0].episode.steps[0].memory) or first.text[:200]).split()
    )
    topic = "".join(filter(str.isprintable, words[:60])) + "…" * (len(words) > 60)
    more = f" and {len(found.choices) - 1} more" if len(found.choices) > 1 else ""
    return f"recalled “{topic}” ({first.created_at:%Y-%m-%d}){more}."
