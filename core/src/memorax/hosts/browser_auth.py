"""Sign-in links and cookies for extensions' pages. A new token or backend ends them all."""

import secrets
import time

import attrs

from memorax.settings.home import Home, read_note

_INVITATION_SECONDS = 600


@attrs.frozen
class _Pass:
    plugin: str
    token: str
    issued: float


class Visitors:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._invitations: dict[str, _Pass] = {}
        self._cookies: dict[str, _Pass] = {}

    def invite(self, plugin: str) -> str:
        code = secrets.token_urlsafe(32)
        self._invitations[code] = _Pass(plugin, read_note(self._home.token), time.monotonic())
        return code

    def admit(self, code: str) -> tuple[str, str] | None:
        """Use up an invitation, and give its plugin and a cookie."""
        invited = self._invitations.pop(code, None)
        if not invited or time.monotonic() - invited.issued > _INVITATION_SECONDS:
            return None
        self._cookies[cookie := secrets.token_urlsafe(32)] = invited
        return invited.plugin, cookie

    def may_see(self, plugin: str, cookie: str) -> bool:
        known = self._cookies.get(cookie)
        return known is not None and (known.plugin, known.token) == (
            plugin,
            read_note(self._home.token),
        )
