"""Describe and run the tools, the core's and the plugins'. As a program, this lists them."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Any

import attrs

from memorax import sdk
from memorax.api.client import Transport, send
from memorax.api.host import FolderRequest
from memorax.api.request import Agent, Caller
from memorax.hosts.plugin_host import location_here, project_host
from memorax.mcp.tools import TOOLS, Tool, schema_of
from memorax.plugins.adapter import guard
from memorax.plugins.discovery import Plugins, discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_AnyTool = Tool[Any] | sdk.Tool


@attrs.frozen(kw_only=True)
class Call:
    """As the relay sends it."""

    name: str
    given: dict[str, object]
    client: str
    cwd: str
    environment: dict[str, str] = attrs.field(repr=False)
    meta: dict[str, object]


def _tools_of(plugins: Plugins) -> dict[str, tuple[_AnyTool, str]]:
    """Give each tool with the plugin that offers it, by name."""
    tools: dict[str, tuple[_AnyTool, str]] = {tool.name: (tool, "") for tool in TOOLS}
    for extension in plugins.extensions:
        with contextlib.suppress(MemoraxError):  # a broken plugin harms no other
            for tool in extension.tools():
                tools.setdefault(tool.name, (tool, extension.name))
    return tools


def listing(plugins: Plugins) -> dict[str, object]:
    return {"tools": [_described(tool) for tool, _ in _tools_of(plugins).values()]}


def _described(tool: _AnyTool) -> dict[str, object]:
    # Some clients ask the user at every call unless it is declared harmless.
    hints = {"readOnlyHint": tool.read_only, "destructiveHint": tool.destructive}
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": schema_of(tool),
        "annotations": hints | {"openWorldHint": False},
    }


def answer(home: Home, plugins: Plugins, transport: Transport, call: Call) -> str:
    import jsonschema

    if call.name not in (tools := _tools_of(plugins)):
        raise MemoraxError(f"there is no tool {call.name!r}.")
    tool, plugin = tools[call.name]
    given = {key: value for key, value in call.given.items() if value is not None}
    try:
        jsonschema.validate(given, schema_of(tool))
    except jsonschema.ValidationError as error:
        raise MemoraxError(f"{error.json_path}: {error.message[:300]}.") from error
    agent, adapter = Agent(), plugins.adapter(call.client) if call.client else None
    if adapter:
        clues = sdk.ToolCall(environment=call.environment, meta=call.meta)
        agent = Agent(client=call.client, session=adapter.identify_session(clues))
    caller = Caller(cwd=call.cwd, agent=agent)
    if isinstance(tool, Tool):
        return tool.answer(send(transport, caller, tool.request(**given)))
    folder = Path(send(transport, caller, FolderRequest()).folder)
    host = project_host(home, plugin, location_here(home, folder, adapter), agent, transport)
    with guard(plugin, f"its tool {call.name}"):
        return tool.run(host, given)


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):  # a plugin may print
        found = listing(discover())
    print(json.dumps(found))
