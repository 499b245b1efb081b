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
    yield _AllowRule(home / "settings.json", ("permissions", "allow"), {}, f"mcp__{_NAME}")


def session_of(call: sdk.ToolCall) -> str | None:
    return call.environment.get("CLAUDE_CODE_SESSION_ID") or None


def _state_file(home: Path) -> Path:
    return (home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


@attrs.frozen
class _AllowRule(sdk.JsonEntry):
    """The marker itself, as an item of a list. Without it even a read-only tool asks first."""

    def describe(self) -> str:
        return f"allow {self.marker}: Claude Code will use the MemoraX tools without asking you"

    def added(self, text: str) -> str:
        document = self._parse(text)
        self._expect(document, self.keys[:-1], dict)
        self._expect(document, self.keys, list)
        if self.marker not in (rules := _members(document.get(self.keys))):
            document.put((*self.keys, len(rules)), self.marker)
        return document.text

    def removed(self, text: str) -> str:
        document = self._parse(text)
        rules = document.get(self.keys)
        if not isinstance(rules, list) or self.marker not in rules:
            return text
        place: tuple[str | int, ...] = (*self.keys, rules.index(self.marker))
        # A list that setup made comes last; any other was there before, even if empty.
        if _members(document.get(self.keys[:-1]))[-1] == self.keys[-1]:
            self._remove_with_emptied_parents(document, place)
        else:
            document.remove(place)
        return self._text_after_removal(document)


def _members(value: object) -> list[object]:
    return list(value) if isinstance(value, list | dict) else []
