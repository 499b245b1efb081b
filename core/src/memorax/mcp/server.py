"""The MCP server on stdio. Like a hook, it only passes calls on to the backend."""

import asyncio
import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import jsonschema
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from memorax import __version__, sdk
from memorax.api.host import FolderRequest
from memorax.api.request import Agent
from memorax.connection.client import ask
from memorax.hosts.plugin_host import location_here, project_host
from memorax.mcp.project import folder_of
from memorax.mcp.tools import TOOLS, Tool, schema_of
from memorax.plugins.adapter import Adapter, guard
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_INSTRUCTIONS = (
    "The project's long-term memory, shared by the user's coding agents. Search it when earlier "
    "work could change your next step. Memories may be outdated; the code outranks them."
)


@attrs.frozen
class _Toolbox:
    home: Home
    adapter: Adapter | None
    tools: dict[str, tuple[Tool[Any] | sdk.Tool, str]]
    """Each tool with the plugin that offers it, by name."""

    def answer(
        self, name: str, given: dict[str, Any], meta: Mapping[str, object], cwd: Path
    ) -> str:
        if name not in self.tools:
            raise MemoraxError(f"there is no tool {name!r}.")
        tool, plugin = self.tools[name]
        given = {key: value for key, value in given.items() if value is not None}
        try:
            jsonschema.validate(given, schema_of(tool))
        except jsonschema.ValidationError as error:
            raise MemoraxError(f"{error.json_path}: {error.message[:300]}.") from error
        if self.home.is_paused(self.adapter.client.id if self.adapter else ""):
            raise MemoraxError("the user has stopped MemoraX.", "Go on without it.")
        agent = Agent()
        if self.adapter:
            session = self.adapter.identify_session(sdk.ToolCall(environment=os.environ, meta=meta))
            agent = Agent(client=self.adapter.client.id, session=session)
        if isinstance(tool, Tool):
            return tool.answer(ask(self.home, tool.request(**given), agent, cwd))
        folder = Path(ask(self.home, FolderRequest(), agent, cwd).folder)
        host = project_host(
            self.home, plugin, location_here(self.home, folder, self.adapter), agent
        )
        with guard(plugin, f"its tool {name}"):
            return tool.run(host, given)


def run(root: str | None, client: str) -> None:
    plugins = discover()
    tools: dict[str, tuple[Tool[Any] | sdk.Tool, str]] = {tool.name: (tool, "") for tool in TOOLS}
    for extension in plugins.extensions:
        with contextlib.suppress(MemoraxError):  # a broken plugin harms no other
            for tool in extension.tools():
                tools.setdefault(tool.name, (tool, extension.name))
    home = Home(root) if root else Home.find()
    asyncio.run(_serve(_Toolbox(home, plugins.adapter(client) if client else None, tools)))


async def _serve(toolbox: _Toolbox) -> None:
    async def list_tools(
        context: ServerRequestContext, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool, _ in toolbox.tools.values()])

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            given, meta = params.arguments or {}, dict(context.meta or {})
            cwd = await folder_of(context)
            text = await asyncio.to_thread(toolbox.answer, params.name, given, meta, cwd)
        except MemoraxError as error:
            text = f"{error} {error.hint}".strip()
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    server = Server(
        "memorax",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _described(tool: Tool[Any] | sdk.Tool) -> types.Tool:
    # Some clients ask the user at every call unless it is declared harmless.
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=tool.destructive,
        open_world_hint=False,
    )
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=schema_of(tool),
        annotations=hints,
    )
