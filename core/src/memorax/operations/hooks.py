"""Decode a client's hook, queue it for capture, and pass it to `prompt.py` or `moments.py`."""

import asyncio
import logging
import time

from memorax import sdk
from memorax.api.trace import TraceEvent
from memorax.capture.intake import queue_event
from memorax.capture.misses import note_miss
from memorax.operations.moments import answer_moment
from memorax.operations.prompt import answer_prompt
from memorax.operations.services import Services
from memorax.plugins.adapter import Adapter
from memorax.settings.errors import MemoraxError

logger = logging.getLogger(__name__)


async def answer_hook(services: Services, client: str, payload: bytes, deadline: float) -> bytes:
    """Returning acknowledges the payload; raising sends the hook down its slow path."""
    adapter = services.plugins.adapter(client)
    try:
        match _decoded(services, adapter, payload):
            case sdk.Skipped(reason):
                reply = None
                if reason is not sdk.SkipReason.IRRELEVANT:
                    _trace(services, client, "skipped", reason)
            case event if isinstance(event, sdk.Moment):
                reply = await answer_moment(services, adapter, event, deadline)
            case event:
                reply = await _queue_and_answer(services, adapter, event, deadline)
        return adapter.reply(reply) if reply else b""
    except MemoraxError as error:
        _note_failure(services, client, error)
    except TimeoutError:
        _trace(services, client, "skipped", "still_loading")
    return b""


async def _queue_and_answer(
    services: Services, adapter: Adapter, event: sdk.Event, deadline: float
) -> sdk.Reply | None:
    try:
        await asyncio.to_thread(queue_event, services.home, adapter.client, event, may_hold=True)
    except MemoraxError as error:
        _note_failure(services, adapter.client.id, error)  # a prompt still gets its recall
    try:
        if isinstance(event, sdk.PromptSubmitted | sdk.SessionStarted | sdk.ContextCleared):
            return await answer_prompt(services, adapter, event, deadline)
        return None
    finally:
        services.worker.wake()


def _note_failure(services: Services, client: str, error: MemoraxError) -> None:
    logger.warning("hook %s: %s", client, error)
    _trace(services, client, "failed", str(error))


def _trace(services: Services, client: str, outcome: str, detail: str) -> None:
    services.journal.record(TraceEvent(step="hook", outcome=outcome, detail=detail, client=client))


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
