"""Our hooks, MCP server and Skill in Copilot's folder, and the files that it reads by itself."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax_copilot.tools import FILE_TOOLS, SHELL_TOOLS

# Never `preToolUse`: if that hook fails, the tool is denied.
_EVENTS = (
    "sessionStart",
    "userPromptSubmitted",
    "postToolUse",
    "subagentStart",
    "preCompact",
    "agentStop",
    "sessionEnd",
)
_TIMEOUT_SECONDS = 15  # a backstop: the hook gives up by itself well before
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")


@attrs.frozen(kw_only=True)
class _Switches:
    no_hooks: bool | None = attrs.field(default=None, alias="disableAllHooks")
    servers_off: tuple[str, ...] = attrs.field(default=(), alias="disabledMcpServers")


def edits(home: Path, runtime: sdk.HookRuntime) -> Iterator[sdk.Edit]:
    handler = {"type": "command", "bash": runtime.shell_command, "timeoutSec": _TIMEOUT_SECONDS}
    if os.name == "nt":
        handler["powershell"] = runtime.powershell_command
    hooks = {event: [handler] for event in _EVENTS}
    hooks["postToolUse"] = [handler | {"matcher": "|".join((*SHELL_TOOLS, *FILE_TOOLS))}]
    text = json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
    yield sdk.ManagedFile(home / "hooks" / "memorax.json", text, runtime.marker)

    command, *args = runtime.mcp_argv
    server = {"type": "local", "command": command, "args": args, "tools": ["*"]}
    keys = ("mcpServers", "memorax")
    yield sdk.JsonEntry(home / "mcp-config.json", keys, server, runtime.marker, jsonc=True)
    yield from sdk.skill_files(home / "skills", runtime)


def findings(home: Path, folder: Path) -> Iterator[sdk.Finding]:
    project = _up_to_repository(folder)[-1] / ".github" / "copilot"
    paths = (project / "settings.local.json", project / "settings.json", home / "settings.json")
    files = {path: sdk.read_settings(path, _Switches, jsonc=True) for path in paths}
    deciding = next((path for path in paths if files[path].no_hooks is not None), None)
    if deciding and files[deciding].no_hooks:
        yield sdk.Finding(
            problem=f'{deciding} sets "disableAllHooks", so Copilot runs no hook.',
            hint="remove that setting, then start Copilot again.",
        )
    for path in paths:
        if "memorax" in files[path].servers_off:
            yield sdk.Finding(
                problem=f"{path} turns off the MemoraX MCP server.",
                hint='take "memorax" out of "disabledMcpServers", then start Copilot again.',
            )


def instructions(home: Path, folder: Path) -> Iterator[Path]:
    """The folders of rules are left out, as a rule may be loaded only for certain files."""
    yield home / "copilot-instructions.md"
    yield from (each / name for each in _up_to_repository(folder) for name in _INSTRUCTIONS)


def _up_to_repository(folder: Path) -> list[Path]:
    folders = [folder, *folder.parents]
    depth = next((n for n, each in enumerate(folders) if os.path.exists(each / ".git")), 0)
    return folders[: depth + 1]
