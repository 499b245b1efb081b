"""The clients' state, and activity over time."""

import os
import subprocess

import attrs

from memorax import sdk
from memorax_dashboard.api.asking import Ask

_STATUS_SECONDS = 60


@attrs.frozen
class _Scope:
    id: str
    folder: str


@attrs.frozen
class _Scopes:
    scopes: list[_Scope]


@attrs.frozen(kw_only=True)
class _Status:
    pending: int
    search: str
    clients: list[object]
    findings: list[object]


def health(ask: Ask) -> _Status:
    # `status` makes a project of the folder that it runs in, so that must be one already.
    folders = {s.id: s.folder for s in ask.call("scopes", _Scopes).scopes if s.folder}
    command = ask.host.command("status", "--json")
    try:
        done = subprocess.run(
            command.argv,
            cwd=folders.get(ask.text("scope")) or next(iter(folders.values()), None),
            env={**os.environ, **command.environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_STATUS_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError as error:
        hint = "run it in a terminal to see why."
        raise sdk.Refusal("`memorax status` did not answer.", hint) from error
    return sdk.parse_json(done.stdout, _Status)


def activity(ask: Ask) -> object:
    return ask.host.call("activity", scope=ask.text("scope"), days=ask.number("days", 30))
