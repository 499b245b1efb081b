"""Whether a client's hooks really run. Settings that look right do not prove it."""

import contextlib
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memorax import sdk
from memorax.capture.misses import clear_misses, misses_of
from memorax.plugins.adapter import Adapter
from memorax.scope.sessions import Sessions
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

# A client writes its record after the hooks too, and a long turn has none for a while.
_LONGEST_TURN = timedelta(hours=2)
# One or two may be shell commands, whose answers are no turns.
_MISSES_IN_A_ROW = 3


def note_connected(home: Home, client: str) -> None:
    """Forget earlier proof, which was of other hooks."""
    Path(home.last_hook(client)).unlink(missing_ok=True)
    Path(home.connected(client)).touch(mode=0o600)
    clear_misses(home, client)


def connected_at(home: Home, client: str) -> datetime | None:
    return _time_of(home.connected(client))


def last_hook_at(home: Home, client: str) -> datetime | None:
    return _time_of(home.last_hook(client))


def missed_sessions(home: Home, adapter: Adapter) -> sdk.Finding | None:
    client = adapter.client
    since = last_hook_at(home, client.id) or connected_at(home, client.id)
    if since is None:
        return None
    known = Sessions(home)
    missed = {
        session.id
        for session in adapter.sessions(None)
        if isinstance(session, sdk.PastSession)
        and session.updated_at > since + _LONGEST_TURN * known.exists(client.id, session.id)
    }
    if not missed:
        return None
    return sdk.Finding(
        problem=f"{client.name} has sessions newer than its last hook ({len(missed)}), "
        "so its hooks may not be running.",
        hint=f"restart {client.name}; `memorax import --client {client.id}` catches up.",
    )


def nothing_stored(home: Home, adapter: Adapter) -> sdk.Finding | None:
    client, misses = adapter.client, misses_of(home, adapter.client.id)
    if len(misses.turns) < _MISSES_IN_A_ROW:
        return None
    version = _version(adapter, misses.record) or "(version unknown)"
    return sdk.Finding(
        problem=f"the hooks of {client.name} {version} keep arriving, but nothing is stored: "
        f"the last {len(misses.turns)} turns left no answer ({misses.reason}).",
        hint=f"run `memorax update`; `memorax import --client {client.id}` then catches up. "
        "If that does not help, report this version.",
    )


def _version(adapter: Adapter, record: Path | None) -> str:
    for where in dict.fromkeys((record, None)):
        with contextlib.suppress(MemoraxError):
            found = [s for s in adapter.sessions(where) if isinstance(s, sdk.PastSession)]
            if versions := sorted((s.updated_at, s.version) for s in found if s.version):
                return versions[-1][1][:40]
    return ""


def _time_of(path: str) -> datetime | None:
    try:
        return datetime.fromtimestamp(Path(path).stat().st_mtime, UTC)
    except FileNotFoundError:
        return None
