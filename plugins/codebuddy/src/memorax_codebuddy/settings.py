"""Our hooks and MCP server in a client's settings, and checks for what disables them."""

from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codebuddy.clients import WORKBUDDY, lacks_own_root
from memorax_codebuddy.shell_results import SHELL_TOOLS
from memorax_codebuddy.tool_calls import FILE_TOOLS

# A failed command fires PostToolUse too. What a SubagentStart hook says reaches no model.
_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd", "PostToolUse")
_MATCHERS = {"PostToolUse": f"^({'|'.join((*SHELL_TOOLS, *FILE_TOOLS))})$"}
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


def edits(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterator[sdk.Edit]:
    path = client.config_home / "settings.json"
    if lacks_own_root(client):
        yield _SharedSettings(path)
        return
    handler = {"type": "command", "command": runtime.shell_command, "timeout": _TIMEOUT_SECONDS}
    yield sdk.CommandHooks(
        path, dict.fromkeys(_EVENTS, handler), runtime.marker, matchers=_MATCHERS
    )
    command, *args = runtime.mcp_argv
    server = {"type": "stdio", "command": command, "args": args}
    for file in _mcp_files(client, runtime.marker):
        yield sdk.JsonEntry(file, ("mcpServers", "memorax"), server, runtime.marker, jsonc=True)
    yield from sdk.skill_files(client.config_home / "skills", runtime)


def _mcp_files(client: sdk.Client, marker: str) -> list[Path]:
    root = client.config_home
    if client.id == WORKBUDDY:
        return [root / "mcp.json"]
    # CodeBuddy reads only the first of these that exists: a new one would hide the user's servers.
    candidates = [root / ".mcp.json", root / "mcp.json"]
    if root == Path.home() / ".codebuddy":
        candidates.append(Path.home() / ".codebuddy.json")
    in_use, *hidden = [path for path in candidates if path.is_file()] or candidates[:1]
    # A file may have become hidden since setup, and uninstall must still clear it.
    return [in_use, *(path for path in hidden if marker.encode() in path.read_bytes())]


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
