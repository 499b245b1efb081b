"""The routes behind the MCP relay."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from memorax.connection.calls import route_of
from memorax.mcp import toolbox
from memorax.operations.services import Services
from memorax.settings import codec


def add_tool_routes(router: web.UrlDispatcher, services: Services) -> None:
    # Of their own: a tool may take minutes, and waits for operations that need threads too.
    threads = ThreadPoolExecutor(16, "tool")

    async def list_tools(request: web.Request) -> web.Response:
        return web.json_response(await asyncio.to_thread(toolbox.listing, services.plugins))

    async def use_tool(request: web.Request) -> web.Response:
        call = codec.decode(await request.read(), toolbox.Call, "the call")
        given = (services.home, services.plugins, services.in_process, call)
        text = await asyncio.get_running_loop().run_in_executor(threads, toolbox.answer, *given)
        return web.json_response({"text": text})

    router.add_post(route_of("tools"), list_tools)
    router.add_post(route_of("tool"), use_tool)
