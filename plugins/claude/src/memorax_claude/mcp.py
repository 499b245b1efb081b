"""Our MCP server in Claude Code: its entry, the permission for its tools, and a call's session."""

import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk

_NAME = "memorax"


def edits(home: Path, runtime: sdk.HookRuntime) -> Iterator[sdk.Edit]:
    command, *arguments = runtime.mcp_argv
    server = {"type": "stdio", "command": command, "args": arguments}
    yield sdk.JsonEntry(_state_file(home), ("mcpServers", _NAME), server, runtime.marker)
    yield _AllowRule(home / "settings.json", ("permissions", "allow"), f"mcp__{_NAME}")


def session_of(call: sdk.ToolCall) -> str | None:
    return call.environment.get("CLAUDE_CODE_SESSION_ID") or None


def _state_file(home: Path) -> Path:
    return (home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


@attrs.frozen
class _AllowRule(sdk.JsonListItem):
    """Without it even a read-only tool asks first."""

    def describe(self) -> str:
        return f"allow {self.item}: Claude Code will use the MemoraX tools without asking you"
