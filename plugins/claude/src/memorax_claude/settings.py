"""Claude Code's config home, our hooks in its settings, and checks for what disables them."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax_claude.tool_calls import FILE_TOOLS, SHELL_TOOLS

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd", "PostToolUse")
# A version ignores the whole settings file if that names an event which came after it.
_LATER_EVENTS = {
    "SubagentStart": (2, 0, 43),
    "PostToolUseFailure": (2, 1, 0),
    "StopFailure": (2, 1, 78),
}
_MATCHERS = {
    "PostToolUse": "|".join((*SHELL_TOOLS, *FILE_TOOLS)),
    "PostToolUseFailure": "|".join(SHELL_TOOLS),
}
_TIMEOUT_SECONDS = 15  # a backstop: the hook gives up by itself well before
_MANAGED_FOLDER = {
    "darwin": Path("/Library/Application Support/ClaudeCode"),
    "win32": Path("C:/Program Files/ClaudeCode"),
}.get(sys.platform, Path("/etc/claude-code"))
_VARIABLES_THAT_DISABLE_HOOKS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")


@attrs.frozen(kw_only=True)
class _Switches:
    disabled: bool | None = attrs.field(default=None, alias="disableAllHooks")
    managed_only: bool | None = attrs.field(default=None, alias="allowManagedHooksOnly")


@attrs.frozen(kw_only=True)
class _Package:
    version: str = ""


def config_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()


def is_installed() -> bool:
    return config_home().is_dir() or shutil.which("claude") is not None


def hooks_edit(home: Path, runtime: sdk.HookRuntime) -> sdk.Edit:
    # Not `async`: under `--print` such a Stop hook dies with the client.
    handler = {"type": "command", "command": runtime.shell_command, "timeout": _TIMEOUT_SECONDS}
    version = _installed_version()
    later = [event for event, since in _LATER_EVENTS.items() if not version or version >= since]
    handlers = dict.fromkeys((*_EVENTS, *later), handler)
    return sdk.CommandHooks(home / "settings.json", handlers, runtime.marker, matchers=_MATCHERS)


def _installed_version() -> tuple[int, ...]:
    """Read from how it is installed, since starting it takes a second. Empty if unknown."""
    if not (found := shutil.which("claude")):
        return ()
    program = Path(found).resolve()  # the native installer names it by its version
    package = sdk.read_settings(program.with_name("package.json"), _Package)
    version = re.search(r"\b(\d+)\.(\d+)\.(\d+)\b", package.version or "/".join(program.parts[-2:]))
    return tuple(map(int, version.groups())) if version else ()


def findings(home: Path) -> Iterator[sdk.Finding]:
    managed = _MANAGED_FOLDER / "managed-settings.json"
    project = Path.cwd() / ".claude"
    if sdk.read_settings(managed, _Switches).managed_only:
        yield sdk.Finding(
            problem=f'{managed} sets "allowManagedHooksOnly", so your own hooks do not run.',
            hint="ask your administrator to allow user hooks.",
        )
    own = (home / "settings.json", project / "settings.json", project / "settings.local.json")
    for path in dict.fromkeys((managed, *own)):  # the project may be the home folder
        if sdk.read_settings(path, _Switches).disabled:
            yield sdk.Finding(
                problem=f'{path} sets "disableAllHooks", so no hook runs.',
                hint="remove that setting, then start Claude Code again.",
            )
    for variable in _VARIABLES_THAT_DISABLE_HOOKS:
        if os.environ.get(variable, "").lower() in ("1", "true", "yes", "on"):
            yield sdk.Finding(
                problem=f"{variable} is set, so Claude Code runs no hook.",
                hint="unset it, then start Claude Code again.",
            )
