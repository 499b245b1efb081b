"""The fast path of a hook: bytes to the backend, bytes back.

Every import here is paid on every prompt, so there is not even `json`.
"""

import os
import sys
import time

from memorax.connection.wire import MAX_BODY_BYTES, backend_port, post
from memorax.settings.home import Home

_WAIT_SECONDS = 0.9


def run(root: str | None, client: str) -> None:
    """Never returns, and exits 0 whatever happens: to a client, status 2 means "block this"."""
    try:
        started = time.monotonic()
        payload = sys.stdin.buffer.read(MAX_BODY_BYTES + 1)
        if payload and client.replace("-", "").isalnum():
            reply = _answer(Home(root) if root else Home.find(), client, payload, started)
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
    finally:
        os._exit(0)


def relay(home: Home, port: int, client: str, payload: bytes, timeout: float) -> bytes | None:
    """Give the backend's reply, or None if it did not acknowledge the payload."""
    try:
        status, reply = post(home, port, f"/v1/hooks/{client}", payload, timeout)
    except OSError:
        return None
    return reply if status == 200 else None


def _answer(home: Home, client: str, payload: bytes, started: float) -> bytes:
    if home.is_paused(client):
        return b""
    port = backend_port(home) if len(payload) <= MAX_BODY_BYTES else None
    if port and (reply := relay(home, port, client, payload, _WAIT_SECONDS)) is not None:
        return reply
    if sys.flags.no_site:
        import site

        site.main()
    from memorax.hook import slow_path

    return slow_path.answer(home, client, payload, started, already_asked=port is not None)
