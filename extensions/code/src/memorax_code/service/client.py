"""Asking the index process, from a process that imports nothing heavy."""

import os
import time
from typing import Any

from memorax import sdk
from memorax_code.service import channel, registry

_START_SECONDS, _ANSWER_SECONDS = 90, 900
_MAX_CRASHES = 2


def ask(host: sdk.Host, question: str, /, **arguments: object) -> dict[str, Any]:
    """Give the answer for the files as they are now. The index process starts if need be."""
    root = host.project.root
    if not registry.is_indexed(host, root):
        raise sdk.Refusal(f"{root} has no code index.", "run `memorax code index` there.")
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
    hint = f"see {registry.log_of(host)}, and run `memorax restart`."
    deadline, next_wake, crashes = time.monotonic() + _START_SECONDS, 0.0, 0
    while time.monotonic() < deadline and crashes < _MAX_CRASHES:
        try:
            return channel.exchange(host, request, _ANSWER_SECONDS)
        except TimeoutError:
            break
        except channel.BROKEN as error:
            crashes += isinstance(error, EOFError)
        if time.monotonic() > next_wake:
            host.wake()
            next_wake = time.monotonic() + 2
        time.sleep(0.05)
    raise sdk.Refusal("the code index does not answer.", hint)
