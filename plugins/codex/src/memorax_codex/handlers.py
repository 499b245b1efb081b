"""The handlers in hooks.json, under the keys and hashes by which Codex trusts them."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

import attrs

from memorax import sdk

_EVENTS_WITHOUT_MATCHER = ("UserPromptSubmit", "Stop", "Interrupt")


@attrs.frozen
class _Group:
    hooks: tuple[dict[str, object], ...] = ()
    matcher: str | None = None


@attrs.frozen
class _HooksFile:
    hooks: dict[str, tuple[_Group, ...]] = attrs.field(factory=dict)


@attrs.frozen
class Handler:
    event: str
    settings: Mapping[str, object]
    matcher: str | None
    position: tuple[int, int]
    """The index of its group in the event, and its own in the group."""

    @property
    def command(self) -> str:
        return str(self.settings.get("command"))

    def key(self, source: Path) -> str:
        return f"{source}:{self._event_label}:{self.position[0]}:{self.position[1]}"

    @property
    def hash(self) -> str:
        """What Codex lists as `currentHash`: that of the handler with its defaults filled in."""
        identity: dict[str, object] = {
            "event_name": self._event_label,
            "hooks": [{"async": False, "timeout": 600, **self.settings}],
        }
        if self.matcher is not None and self.event not in _EVENTS_WITHOUT_MATCHER:
            identity["matcher"] = self.matcher
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"

    @property
    def _event_label(self) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "_", self.event).lower()


def parse(path: Path, text: str) -> list[Handler]:
    try:
        events = sdk.parse_json(text.strip() or "{}", _HooksFile).hooks
    except sdk.Unreadable as error:
        raise sdk.Unreadable(
            f"{path} is not a valid hooks file ({error}). It was not changed.",
            "fix that entry, then run the command again.",
        ) from error
    return [
        Handler(event, settings, group.matcher, (group_index, index))
        for event, groups in events.items()
        for group_index, group in enumerate(groups)
        for index, settings in enumerate(group.hooks)
    ]


def sources(path: Path) -> list[Path]:
    """Give each name that Codex may have for this hooks file.

    It resolves the symlinks in `CODEX_HOME`, but not those in the default home or of the file.
    """
    home, default = path.parent.resolve(), Path.home() / ".codex"
    homes = {home, default} if default.resolve() == home else {home}
    return sorted(folder / path.name for folder in homes)
