"""The state of each client, and new memories by day."""

import os
import subprocess

import attrs

from memorax import sdk
from memorax_dashboard.api.query import Query

_STATUS_SECONDS = 60


@attrs.frozen(kw_only=True)
class _Status:
    pending: int
    search: str
    clients: list[object]
    findings: list[object]


def health(query: Query) -> _Status:
    # `status` makes a project of the folder that it runs in, so that must be one already.
    folders = {s.id: s.folder for s in query.project.scopes() if s.folder}
    command = query.host.command("status", "--json")
    try:
        done = subprocess.run(
            command.argv,
            cwd=folders.get(query.text("scope")) or next(iter(folders.values()), None),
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


def activity(query: Query) -> object:
    return query.project.activity(days=query.number("days", 30))
