"""What MemoraX adds to a client's settings, and what would switch that off."""

from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codebuddy.clients import lacks_own_root

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
_TIMEOUT_SECONDS = 15  # a backstop: the hook gives up by itself well before


@attrs.frozen(kw_only=True)
class _Switches:
    disabled: bool | None = attrs.field(default=None, alias="disableAllHooks")


@attrs.frozen
class _SharedSettings(sdk.Edit):
    """Refuses to connect WorkBuddy, and leaves CodeBuddy's hooks alone on removal."""

    def describe(self) -> str:
        return "leave this file to CodeBuddy Code"

    def added(self, text: str) -> str:
        raise sdk.Unreadable(
            f"WorkBuddy and CodeBuddy Code share {self.path}, whose hooks can serve only one.",
            "connect only `codebuddy`, which then covers both, or give each a folder of its own "
            "with WORKBUDDY_CONFIG_DIR and CODEBUDDY_CONFIG_DIR.",
        )

    def removed(self, text: str) -> str:
        return text


def hooks_edit(client: sdk.Client, runtime: sdk.HookRuntime) -> sdk.Edit:
    path = client.config_home / "settings.json"
    if lacks_own_root(client):
        return _SharedSettings(path)
    handler = {"type": "command", "command": runtime.shell_command, "timeout": _TIMEOUT_SECONDS}
    return sdk.CommandHooks(path, dict.fromkeys(_EVENTS, handler), runtime.marker)


def findings(client: sdk.Client) -> Iterator[sdk.Finding]:
    project = Path.cwd() / ".codebuddy"
    own = client.config_home / "settings.json"
    for path in (project / "settings.local.json", project / "settings.json", own):
        disabled = sdk.read_settings(path, _Switches).disabled
        if disabled:
            yield sdk.Finding(
                problem=f'{path} sets "disableAllHooks", so {client.name} may run no hook.',
                hint=f"remove that setting, then start {client.name} again.",
            )
        if disabled is not None:
            return  # the most specific file wins
