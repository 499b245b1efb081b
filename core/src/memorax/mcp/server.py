"""The MCP server on stdio. Like a hook, it only passes calls on to the backend."""

import asyncio
import os
from collections.abc import Mapping

import jsonschema
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from memorax import __version__, sdk
from memorax.connection.calls import Json, call
from memorax.mcp.tools import TOOLS, Tool
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_INSTRUCTIONS = (
    "The project's long-term memory, shared by the user's coding agents. Search it when earlier "
    "work could change your next step. Memories may be outdated; the code outranks them."
)


def run(root: str | None, client: str) -> None:
    home = Home(root) if root else Home.find()
    asyncio.run(_serve(home, discover(client).adapter(client) if client else None))


async def _serve(home: Home, adapter: Adapter | None) -> None:
    async def list_tools(
        context: ServerRequestContext, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in TOOLS])

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            given, meta = params.arguments or {}, dict(context.meta or {})
            text = await asyncio.to_thread(_answer, home, adapter, params.name, given, meta)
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


def _described(tool: Tool) -> types.Tool:
    # Some clients ask the user at every call unless it is declared harmless.
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints
    )


def _answer(
    home: Home, adapter: Adapter | None, name: str, given: Json, meta: Mapping[str, object]
) -> str:
    tool = next((tool for tool in TOOLS if tool.name == name), None)
    if tool is None:
        raise MemoraxError(f"there is no tool {name!r}.")
    given = {key: value for key, value in given.items() if value is not None}
    try:
        jsonschema.validate(given, tool.schema)
    except jsonschema.ValidationError as error:
        raise MemoraxError(f"{error.json_path}: {error.message[:300]}.") from error
    if home.is_paused():
        raise MemoraxError("the user has stopped MemoraX.", "Go on without it.")
    agent = {}
    if adapter:
        session = adapter.identify_session(sdk.ToolCall(environment=os.environ, meta=meta))
        agent = {"client": adapter.client.id, "session": session}
    request = {**tool.request(given), "cwd": os.getcwd(), "agent": agent}
    return tool.answer(call(home, tool.operation, request))
