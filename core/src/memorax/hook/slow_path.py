"""What a hook does when no backend acknowledged it: start one, and queue the event itself."""

import contextlib
import logging
import sys
import time

from memorax.connection import launch
from memorax.connection.wire import MAX_BODY_BYTES
from memorax.hook.relay import relay
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.settings.log import log_to_file

_START_WAIT_SECONDS = 4.8
logger = logging.getLogger(__name__)


def answer(
    home: Home, client: str, payload: bytes, started: float, *, already_asked: bool
) -> bytes:
    log_to_file(home)
    with contextlib.suppress(OSError):
        home.create()
    try:
        # A plugin's stray print would reach the model.
        with contextlib.redirect_stdout(sys.stderr):
            return _answer(home, client, payload, started + _START_WAIT_SECONDS, already_asked)
    except (MemoraxError, OSError) as error:
        logger.warning("hook %s: %s", client, error)
    except Exception:
        logger.exception("hook %s failed", client)
    return b""


def _answer(home: Home, client: str, payload: bytes, deadline: float, already_asked: bool) -> bytes:
    if len(payload) > MAX_BODY_BYTES:
        raise MemoraxError(f"a payload of over {MAX_BODY_BYTES >> 20} MiB was dropped.")
    may_start = not launch.failed_recently(home)
    try:
        child = launch.spawn(home) if may_start else None
    except OSError:  # there is no room
        child, may_start = None, False

    # Imported only now, so that the backend starts meanwhile.
    from memorax import sdk
    from memorax.capture.intake import queue_event
    from memorax.plugins.discovery import discover

    adapter = discover(client).adapter(client)
    event = adapter.decode(payload)
    if isinstance(event, sdk.Skipped | sdk.Moment):
        return b""
    if isinstance(event, sdk.PromptSubmitted) and may_start and not already_asked:
        with contextlib.suppress(MemoraxError):
            port = launch.wait_until_ready(home, child, deadline - time.monotonic())
            reply = relay(home, port, client, payload, max(deadline - time.monotonic(), 0.1))
            if reply is not None:
                return reply
    queue_event(home, adapter.client, event)
    return b""
