"""Our entries in the client's settings, what disables them, and the files that it loads itself."""

import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax_gemini.tool_calls import FILE_TOOLS, SHELL

_NAME = "memorax"
_EVENTS = ("SessionStart", "BeforeAgent", "AfterTool", "PreCompress", "AfterAgent", "SessionEnd")
_MATCHERS = {"AfterTool": f"^({'|'.join((SHELL, *FILE_TOOLS))})$"}
_TIMEOUT_MILLISECONDS = 15_000  # a backstop: the hook gives up by itself well before


@attrs.frozen(kw_only=True)
class _Hooks:
    enabled: bool | None = None
    disabled: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class _Mcp:
    allowed: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class _Switch:
    enabled: bool = True


@attrs.frozen(kw_only=True)
class _Security:
    folder_trust: _Switch = attrs.field(default=_Switch(), alias="folderTrust")


@attrs.frozen(kw_only=True)
class _Context:
    file_name: object = attrs.field(default=None, alias="fileName")


@attrs.frozen(kw_only=True)
class _Settings:
    hooks: _Hooks = attrs.field(default=_Hooks(), alias="hooksConfig")
    mcp: _Mcp = _Mcp()
    security: _Security = _Security()
    context: _Context = _Context()


@attrs.frozen
class _Registry:
    projects: dict[str, str] = attrs.field(factory=dict)


@attrs.frozen
class _TrustedServer(sdk.JsonEntry):
    """Without trust each call asks first, and a headless run is not offered the tools at all."""

    def describe(self) -> str:
        return "add the MCP server as trusted: Gemini CLI will use its tools without asking you"


def edits(config_home: Path, runtime: sdk.HookRuntime) -> Iterator[sdk.Edit]:
    path = config_home / "settings.json"
    handler = {
        "name": _NAME,
        "type": "command",
        # Any exit status above 1 would block the prompt. `shell_command` always gives 0.
        "command": runtime.powershell_command if os.name == "nt" else runtime.shell_command,
        "timeout": _TIMEOUT_MILLISECONDS,
    }
    handlers = dict.fromkeys(_EVENTS, handler)
    yield sdk.CommandHooks(path, handlers, runtime.marker, matchers=_MATCHERS, jsonc=True)
    command, *args = runtime.mcp_argv
    server = {"command": command, "args": args, "trust": True}
    yield _TrustedServer(path, ("mcpServers", _NAME), server, runtime.marker, jsonc=True)
    yield from sdk.skill_files(config_home / "skills", runtime)


def findings(config_home: Path) -> Iterator[sdk.Finding]:
    def finding(path: Path, problem: str) -> sdk.Finding:
        hint = "change that setting, then start Gemini CLI again."
        return sdk.Finding(problem=f"{path} {problem}.", hint=hint)

    layers = _layers(config_home, Path.cwd())
    deciding = next((path for path in layers if layers[path].hooks.enabled is not None), None)
    if deciding and not layers[deciding].hooks.enabled:
        yield finding(deciding, 'turns "hooksConfig.enabled" off, so Gemini CLI runs no hook')
    for path, settings in layers.items():
        if _NAME in settings.hooks.disabled:
            yield finding(path, f'lists "{_NAME}" in "hooksConfig.disabled"')
        if _NAME in settings.mcp.excluded or _NAME not in (settings.mcp.allowed or [_NAME]):
            yield finding(path, f'keeps the server "{_NAME}" out by "mcp.allowed" or "excluded"')
    asks_for_trust = layers[config_home / "settings.json"].security.folder_trust.enabled
    if asks_for_trust and _is_distrusted(config_home, Path.cwd()):
        yield sdk.Finding(
            problem=f"Gemini CLI does not trust {Path.cwd()}, so it runs no hook there.",
            hint="run `/permissions` in Gemini CLI, in that folder.",
        )


def _is_distrusted(config_home: Path, folder: Path) -> bool:
    """The longest rule that covers the folder decides. Without one, the client asks."""
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return False
    rules = sdk.read_settings(config_home / "trustedFolders.json", dict[str, str], jsonc=True)
    for rule in sorted(rules, key=len, reverse=True):
        if folder.is_relative_to(Path(rule).parent if rules[rule] == "TRUST_PARENT" else rule):
            return rules[rule] == "DO_NOT_TRUST"
    return False


def instructions(config_home: Path, folder: Path) -> Iterator[Path]:
    named = (settings.context.file_name for settings in _layers(config_home, folder).values())
    chosen = next(filter(None, named), [])
    names = dict.fromkeys([*(chosen if isinstance(chosen, list) else [chosen]), "GEMINI.md"])
    upward = [folder, *folder.parents]
    root = next((depth for depth, above in enumerate(upward) if (above / ".git").exists()), 0)
    for place in (config_home, *upward[: root + 1]):
        yield from (place / name for name in names if name and isinstance(name, str))
    if project := projects(config_home).get(str(folder)):
        yield config_home / "tmp" / project / "memory" / "MEMORY.md"


def projects(config_home: Path) -> dict[str, str]:
    """Give the name of each project's folder in `tmp`, by the project's path."""
    return sdk.read_settings(config_home / "projects.json", _Registry).projects


def _layers(config_home: Path, folder: Path) -> dict[Path, _Settings]:
    """The project's settings, which win, and the user's."""
    paths = (folder / ".gemini" / "settings.json", config_home / "settings.json")
    return {path: sdk.read_settings(path, _Settings, jsonc=True) for path in paths}
