"""Answering a client's hook."""

import asyncio
import logging
import time

from memorax import sdk
from memorax.capture.intake import queue_event
from memorax.capture.misses import note_miss
from memorax.operations.extending import offers_for
from memorax.operations.recalling import recall_in_session
from memorax.operations.services import Services
from memorax.plugins.adapter import Adapter
from memorax.recall.lines import inert, users_words
from memorax.recall.offers import with_offers
from memorax.recall.recollection import Recollection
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
            return b""
        try:
            await asyncio.to_thread(
                queue_event, services.home, adapter.client, event, may_hold=True
            )
        except MemoraxError as error:
            fail(error)  # a prompt still gets its recall
        return await _react(services, adapter, event, deadline)
    except MemoraxError as error:
        return fail(error)
    except TimeoutError:
        return trace("skipped", "still_loading")
    finally:
        services.worker.wake()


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


async def _react(services: Services, adapter: Adapter, event: sdk.Event, deadline: float) -> bytes:
    session = services.sessions.get(adapter.client.id, event.session)
    if isinstance(event, sdk.ContextCleared):
        session.clear_context(event.at)
    if not isinstance(event, sdk.SessionStarted | sdk.PromptSubmitted):
        return b""
    location = await services.locator.session(session, event.cwd, adapter)
    if location is None or not location.policy.recalls(session.client):
        return b""
    services.indexes.warm(location.scope)
    if isinstance(event, sdk.SessionStarted):
        return b""

    # A recall that the hook no longer waits for must not count as shown.
    async with asyncio.timeout(deadline - time.time() - _RECALL_SECONDS):
        await services.indexes.of(location.scope)
    spare = deadline - time.time() - _RECALL_SECONDS
    offered = await offers_for(services, location, session, event.prompt, spare)
    found = await recall_in_session(services, location, session, event.prompt, _GIT_SECONDS)
    context, taken = with_offers(found.context, (o for o in offered if isinstance(o, sdk.Offer)))
    if taken:
        session.offered += [offer.key for offer in taken]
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
    notices = [_notice(found)] if found.choices and load_config(services.home).recall.notice else []
    notices += [inert(each.text) for each in offered if isinstance(each, sdk.Notice)]
    if location.place.notice and not session.notified:
        session.notified = True
        notices.append(location.place.notice)
    if not context and not notices:
        return b""
    services.sessions.save(session)
    notice = f"MemoraX: {' '.join(notices)}" if notices else ""
    return adapter.reply(sdk.Reply(context=context, notice=notice))


def _notice(found: Recollection) -> str:
    first = found.choices[0].main.memory
    words = " ".join(
        (users_words(found.choices[0].episode.steps[0].memory) or first.text[:200]).split()
    )
    topic = "".join(filter(str.isprintable, words[:60])) + "…" * (len(words) > 60)
    more = f" and {len(found.choices) - 1} more" if len(found.choices) > 1 else ""
    return f"recalled “{topic}” ({first.created_at:%Y-%m-%d}){more}."
