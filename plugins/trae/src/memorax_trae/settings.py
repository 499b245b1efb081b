"""The homes of Trae's two editions, our hooks in them, and the step left to the user."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_trae.payloads import FILE_TOOLS, SHELL_TOOL

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PostToolUse")
_MATCHERS = {"PostToolUse": "|".join((SHELL_TOOL, *FILE_TOOLS))}
_TIMEOUT_SECONDS = 15  # a backstop: the hook gives up by itself well before


def homes() -> list[Path]:
    """The documented home, which both editions may read, and the international one if in use."""
    found = [Path.home() / ".trae-cn"]
    international = Path.home() / ".trae"
    if international.is_dir() or _has_application("Trae"):
        found.append(international)
    return found


def is_installed() -> bool:
    return any(home.is_dir() for home in homes()) or any(map(_has_application, ("Trae", "Trae CN")))


def edits(runtime: sdk.HookRuntime) -> Iterator[sdk.Edit]:
    # No MCP server: Trae documents neither where its global servers are listed nor the folder in
    # which they start, and that folder would decide the scope.
    command = runtime.powershell_command if sys.platform == "win32" else runtime.shell_command
    handler = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
    handlers = dict.fromkeys(_EVENTS, handler)
    for home in homes():
        yield sdk.CommandHooks(home / "hooks.json", handlers, runtime.marker, matchers=_MATCHERS)
        yield from sdk.skill_files(home / "skills", runtime)


def findings() -> Iterator[sdk.Finding]:
    yield sdk.Finding(
        problem="Trae runs no hook until you allow it, and MemoraX cannot read that setting.",
        hint="in Trae, open Settings > Hooks, switch on Global Hooks, let them run outside the "
        "sandbox, then start a new session.",
        until_verified=True,
    )


def _has_application(name: str) -> bool:
    launcher = f"share/applications/{name.lower().replace(' ', '-')}.desktop"
    places = [
        Path("/Applications", f"{name}.app"),
        Path.home() / "Applications" / f"{name}.app",
        Path("/usr", launcher),
        Path.home() / ".local" / launcher,
    ]
    for variable, below in (("LOCALAPPDATA", "Programs"), ("PROGRAMFILES", "")):
        if parent := os.environ.get(variable):
            places.append(Path(parent, below, name))
    return any(place.exists() for place in places)
