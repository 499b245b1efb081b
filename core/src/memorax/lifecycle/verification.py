"""Whether a client's hooks really run. Settings that look right do not prove it."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from memorax import sdk
from memorax.plugins.adapter import Adapter
from memorax.scope.sessions import Sessions
from memorax.settings.home import Home

# A client writes its record after the hooks too, and a long turn has none for a while.
_LONGEST_TURN = timedelta(hours=2)


def note_connected(home: Home, client: str) -> None:
    """Forget earlier proof, which was of other hooks."""
    Path(home.last_hook(client)).unlink(missing_ok=True)
    Path(home.connected(client)).touch(mode=0o600)


def last_hook_at(home: Home, client: str) -> datetime | None:
    return _time_of(home.last_hook(client))


def missed_sessions(home: Home, adapter: Adapter) -> sdk.Finding | None:
    client = adapter.client
    since = last_hook_at(home, client.id) or _time_of(home.connected(client.id))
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


def _time_of(path: str) -> datetime | None:
    try:
        return datetime.fromtimestamp(Path(path).stat().st_mtime, UTC)
    except FileNotFoundError:
        return None
