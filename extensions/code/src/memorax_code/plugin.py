"""The extension's hooks.

Every `memorax` process may import this, so the rest is imported when needed.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from memorax import sdk
from memorax_code.service import registry

if TYPE_CHECKING:
    from memorax_code.service.supervisor import Supervisor

_DEFINITIONS_SECONDS = 2


@sdk.hookimpl
def memorax_commands() -> Iterator[sdk.Command]:
    yield sdk.Command(
        name="code", target="memorax_code.commands.code:code", section="Know the code"
    )


@sdk.hookimpl
def memorax_tools() -> Iterator[sdk.Tool]:
    from memorax_code.tools import TOOL

    yield TOOL


@functools.cache
def _supervisor() -> "Supervisor":
    from memorax_code.service.supervisor import Supervisor

    return Supervisor()


@sdk.hookimpl
def memorax_background(host: sdk.HomeHost) -> float | None:
    return _supervisor().tend(host)


@sdk.hookimpl
def memorax_definitions(host: sdk.Host, names: Sequence[str]) -> Mapping[str, list[str]] | None:
    if not registry.is_indexed(host, host.project.root):
        return None
    from memorax_code.service.channel import BROKEN
    from memorax_code.service.client import ask_briefly

    try:
        return ask_briefly(host, "definitions", _DEFINITIONS_SECONDS, names=list(names))
    except TimeoutError:
        return None
    except BROKEN:
        # Nobody waits for the start: this time the files' text decides.
        _supervisor().expect(host)
        host.wake()
        return None


@sdk.hookimpl
def memorax_landmarks(host: sdk.Host) -> Iterator[sdk.Landmark]:
    if registry.is_indexed(host, host.project.root):
        from memorax_code.service.client import ask

        yield from (sdk.Landmark(**row) for row in ask(host, "landmarks")["results"])


@sdk.hookimpl
def memorax_check(host: sdk.HomeHost) -> Iterator[sdk.Finding]:
    for root in registry.roots(host):
        if failure := registry.failure_of(host, root):
            yield sdk.Finding(
                problem=f"the code index of {root} is not kept up to date: {failure}",
                hint="run `memorax code index` there, or end it with `--remove`.",
            )
