"""Ask the backend for an operation, from a process that imports next to nothing."""

import json
import os
from typing import Any

from memorax.connection.wire import MAX_BODY_BYTES, backend_port, post
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

PUBLIC_OPERATIONS = ("search", "recall")
STARTS_NO_BACKEND = "MEMORAX_STARTS_NO_BACKEND"
_START_SECONDS = 60
_CALL_SECONDS = 120

Json = dict[str, Any]


def route_of(operation: str) -> str:
    return f"/v1/{operation}" if operation in PUBLIC_OPERATIONS else f"/private/{operation}"


def ensure_running(home: Home) -> int:
    """Start the backend if need be. As only typed commands get here, this ends a `stop`."""
    if (port := backend_port(home)) is not None:
        return port
    if STARTS_NO_BACKEND in os.environ:
        raise MemoraxError("the backend is not running.", "run `memorax start`.")
    from memorax.connection import launch

    if os.path.exists(home.stopped):
        os.remove(home.stopped)
    return launch.wait_until_ready(home, launch.spawn(home), _START_SECONDS)


def call(home: Home, operation: str, request: Json) -> Json:
    return call_port(home, ensure_running(home), operation, request, _CALL_SECONDS)


def call_port(home: Home, port: int, operation: str, request: Json, timeout: float) -> Json:
    body = json.dumps(request).encode()
    if len(body) > MAX_BODY_BYTES:
        raise MemoraxError(f"the request is over {MAX_BODY_BYTES >> 20} MiB.", "send less at once.")
    try:
        status, reply = post(home, port, route_of(operation), body, timeout)
    except OSError as error:
        raise MemoraxError(
            f"the backend did not answer ({error}).", "run `memorax restart`, then try again."
        ) from error
    response: Json = json.loads(reply)
    if status != 200:
        raise MemoraxError(response["error"], response["hint"])
    return response
