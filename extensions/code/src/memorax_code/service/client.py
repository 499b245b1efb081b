"""Send a question to the index process.

Light processes use this, so it imports nothing heavy.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from memorax import sdk
from memorax_code.service import channel, registry

_START_SECONDS, _RESTART_SECONDS, _ANSWER_SECONDS = 90, 15, 900


def ask(host: sdk.Host, question: str, /, **arguments: object) -> dict[str, Any]:
    """Give the answer for the files as they are now. The index process starts if need be."""
    root = host.project.root
    registry.require(host, root)
    # A tool runs in the backend, whose folder is in no project.
    folder = Path.cwd() if Path.cwd().is_relative_to(root) else root
    request = channel.Request(
        root=str(root), folder=str(folder), question=question, arguments=arguments
    )
    with registry.awaiting(host) as renew:
        reply = _insist(host, request, renew)
    if "error" in reply:
        raise sdk.Refusal(reply["error"], reply["hint"])
    answer: dict[str, Any] = reply["answer"]
    return answer


def ask_briefly(
    host: sdk.Host, question: str, seconds: float, /, **arguments: object
) -> dict[str, Any] | None:
    """Start nothing. Raise one of `channel.BROKEN` if the process is not there, or is late."""
    root = host.project.root
    request = channel.Request(
        root=str(root), folder=str(root), question=question, arguments=arguments
    )
    return channel.exchange(host, request, seconds).get("answer")


def _insist(host: sdk.Host, request: channel.Request, renew: Callable[[], None]) -> dict[str, Any]:
    deadline, may_wake, was_cut_off = time.monotonic() + _START_SECONDS, True, False
    while time.monotonic() < deadline:
        try:
            return channel.exchange(host, request, _ANSWER_SECONDS)
        except TimeoutError:
            break
        except (EOFError, BrokenPipeError):  # the latter is how a Windows pipe ends
            if was_cut_off:
                break
            # The backend restarts a crashed process by itself, and waking it would undo a `stop`.
            deadline, may_wake, was_cut_off = time.monotonic() + _RESTART_SECONDS, False, True
        except channel.BROKEN:
            if may_wake:
                host.wake()
                may_wake = False
        renew()
        time.sleep(0.05)
    raise sdk.Refusal(
        "the code index was stopped, or does not answer.",
        f"try again; if that fails too, see {registry.log_of(host)}.",
    )
