"""Send a question to the index process.

Light processes use this, so it imports nothing heavy.
"""

import os
import time
from typing import Any

from memorax import sdk
from memorax_code.service import channel, registry

_START_SECONDS, _RESTART_SECONDS, _ANSWER_SECONDS = 90, 15, 900


def ask(host: sdk.Host, question: str, /, **arguments: object) -> dict[str, Any]:
    """Give the answer for the files as they are now. The index process starts if need be."""
    root = host.project.root
    registry.require(host, root)
    request = channel.Request(
        root=str(root), folder=os.getcwd(), question=question, arguments=arguments
    )
    reply = _insist(host, request)
    if "error" in reply:
        raise sdk.Refusal(reply["error"], reply["hint"])
    answer: dict[str, Any] = reply["answer"]
    return answer


def ask_briefly(
    host: sdk.Host, question: str, seconds: float, /, **arguments: object
) -> dict[str, Any] | None:
    """Give None rather than start anything, fail or wait long."""
    root = host.project.root
    if not registry.is_indexed(host, root):
        return None
    request = channel.Request(
        root=str(root), folder=str(root), question=question, arguments=arguments
    )
    try:
        return channel.exchange(host, request, seconds).get("answer")
    except channel.BROKEN:
        return None


def _insist(host: sdk.Host, request: channel.Request) -> dict[str, Any]:
    deadline, may_wake, was_cut_off = time.monotonic() + _START_SECONDS, True, False
    while time.monotonic() < deadline:
        try:
            return channel.exchange(host, request, _ANSWER_SECONDS)
        except TimeoutError:
            break
        except EOFError:
            if was_cut_off:
                break
            # The backend restarts a crashed process by itself, and waking it would undo a `stop`.
            deadline, may_wake, was_cut_off = time.monotonic() + _RESTART_SECONDS, False, True
        except channel.BROKEN:
            if may_wake:
                host.wake()
                may_wake = False
        time.sleep(0.05)
    raise sdk.Refusal(
        "the code index was stopped, or does not answer.",
        f"try again; if that fails too, see {registry.log_of(host)}.",
    )
