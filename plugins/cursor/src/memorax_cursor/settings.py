"""Cursor's files: our hooks, MCP server and Skill in them, its rules, and what voids the hooks."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk

# None of these decides a tool's permission.
_EVENTS = (
    *("sessionStart", "sessionEnd", "preCompact", "beforeSubmitPrompt", "afterAgentResponse"),
    *("afterFileEdit", "afterShellExecution", "postToolUse", "postToolUseFailure", "stop"),
)
_OTHER_EVENTS = (
    *("preToolUse", "subagentStart", "subagentStop", "beforeShellExecution", "beforeReadFile"),
    *("beforeMCPExecution", "afterMCPExecution", "afterAgentThought", "workspaceOpen"),
    *("beforeTabFileRead", "afterTabFileEdit"),
)
_MATCHERS = {"postToolUse": "^(Shell|Read|Write)$", "postToolUseFailure": "^Shell$"}
_TIMEOUT_SECONDS = 15  # a backstop: the hook gives up by itself well before
_RULES = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".cursorrules")
_ALWAYS_APPLIES = re.compile(rb"(?m)^alwaysApply: *true\b")
# As Cursor strips them: in this order, and inside strings too.
_COMMENTS = (re.compile(r"//.*"), re.compile(r"(?s)/\*.*?\*/"))
_WITHIN_COMMENT_MARK = re.compile(r"(?<=/)(?=[/*])|(?<=\*)(?=/)")


@attrs.frozen
class _HooksFile:
    version: object = None
    hooks: dict[str, object] = attrs.field(factory=dict)


def home() -> Path:
    return Path.home() / ".cursor"


def is_installed() -> bool:
    return home().is_dir() or any(map(shutil.which, ("cursor", "cursor-agent")))


def instructions(folder: Path) -> list[Path]:
    folders = (folder, *folder.parents)
    rules = (file for each in folders for file in (each / ".cursor/rules").rglob("*.mdc"))
    always = [
        file for file in rules if file.is_file() and _ALWAYS_APPLIES.search(file.read_bytes())
    ]
    return [above / name for above in folders for name in _RULES] + always


def edits(runtime: sdk.HookRuntime) -> Iterator[sdk.Edit]:
    handler = {"command": _command(runtime), "timeout": _TIMEOUT_SECONDS}
    handlers = dict.fromkeys(_EVENTS, handler)
    handlers |= {event: handler | {"matcher": tools} for event, tools in _MATCHERS.items()}
    yield sdk.FlatHooks(
        home() / "hooks.json", handlers, runtime.marker, beside={"version": 1}, jsonc=True
    )
    server = {"type": "stdio", "command": runtime.mcp_argv[0], "args": list(runtime.mcp_argv[1:])}
    yield sdk.JsonEntry(
        home() / "mcp.json", ("mcpServers", "memorax"), server, runtime.marker, jsonc=True
    )
    yield from sdk.skill_files(home() / "skills", runtime)


def _command(runtime: sdk.HookRuntime) -> str:
    """Give a line that never exits with 2, which would block the prompt."""
    if sys.platform == "win32":
        # Cursor puts PowerShell's `&` before it.
        return " ".join("'" + part.replace("'", "''") + "'" for part in runtime.argv) + "; exit 0"
    # Cursor may append the payload as a here-document, which only the last command of a list gets.
    line = shlex.join(["/bin/sh", "-c", runtime.shell_command])
    return _WITHIN_COMMENT_MARK.sub("''", line)


def findings() -> Iterator[sdk.Finding]:
    path = home() / "hooks.json"
    try:
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeError):
        return  # the core reports this, as it reads the file for the edit

    def void(cause: str, hint: str) -> sdk.Finding:
        return sdk.Finding(problem=f"Cursor runs no hook of {path}: {cause}.", hint=hint)

    for comment in _COMMENTS:
        text = comment.sub("", text)
    if (file := sdk.shaped(text, _HooksFile)) is None:
        yield void(
            "it is not valid once Cursor has taken out comments, which it finds inside strings too",
            "remove trailing commas, and move each command that holds `//` or `/*` into a script.",
        )
        return
    if type(file.version) is not int or file.version < 1:
        yield void("it names no valid version", 'put `"version": 1` beside "hooks".')
    if unknown := sorted(file.hooks.keys() - {*_EVENTS, *_OTHER_EVENTS}):
        yield sdk.Finding(
            problem=f"Cursor runs no hook of {path} unless it knows {', '.join(unknown)}.",
            hint="correct or remove each event name that your Cursor does not have.",
            until_verified=True,  # a later Cursor may have it
        )
