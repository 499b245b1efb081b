"""The extension hooks of one plugin, behind typed methods."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import pluggy

from memorax import sdk
from memorax.plugins.adapter import guard


@attrs.frozen
class Extension:
    """Every method raises only `MemoraxError`."""

    name: str
    _hooks: pluggy.HookRelay

    def has(self, hook: str) -> bool:
        return bool(getattr(self._hooks, hook).get_hookimpls())

    def settings_type(self) -> type | None:
        with guard(self.name, "memorax_settings"):
            kind: type | None = self._hooks.memorax_settings()
            return kind

    def commands(self) -> list[sdk.Command]:
        return self._all("memorax_commands")

    def tools(self) -> list[sdk.Tool]:
        return self._all("memorax_tools")

    def brief(self, host: sdk.Host, opening: sdk.Opening) -> list[sdk.Offer]:
        return self._all("memorax_brief", host=host, opening=opening)

    def context(self, host: sdk.Host, prompt: sdk.Prompt) -> list[sdk.Offer | sdk.Notice]:
        return self._all("memorax_context", host=host, prompt=prompt)

    def remember(self, host: sdk.Host, text: str) -> None:
        self._all("memorax_remember", host=host, text=text)

    def documents(self, host: sdk.Host) -> list[sdk.Document]:
        return self._all("memorax_documents", host=host)

    def reconcile(self, host: sdk.Host, changed: Sequence[str]) -> list[str]:
        return self._all("memorax_reconcile", host=host, changed=changed)

    def search(self, host: sdk.Host, query: str, limit: int) -> list[sdk.Found]:
        return self._all("memorax_search", host=host, query=query, limit=limit)

    def definitions(self, host: sdk.Host, names: Sequence[str]) -> dict[str, list[str]] | None:
        with guard(self.name, "memorax_definitions"):
            found = self._hooks.memorax_definitions(host=host, names=names)
            return None if found is None else {name: sorted(found.get(name, ())) for name in names}

    def landmarks(self, host: sdk.Host) -> list[sdk.Landmark]:
        return self._all("memorax_landmarks", host=host)

    def background(self, host: sdk.HomeHost) -> float | None:
        with guard(self.name, "memorax_background"):
            seconds = self._hooks.memorax_background(host=host)
            return None if seconds is None else float(seconds)

    def page(self, host: sdk.HomeHost, request: sdk.PageRequest) -> sdk.Page | None:
        with guard(self.name, "memorax_page"):
            page: sdk.Page | None = self._hooks.memorax_page(host=host, request=request)
            return page

    def check(self, host: sdk.HomeHost) -> list[sdk.Finding]:
        return self._all("memorax_check", host=host)

    def _all(self, hook: str, **arguments: object) -> list[Any]:
        with guard(self.name, hook):
            return list(getattr(self._hooks, hook)(**arguments) or ())
