"""Serve extensions' pages to a browser that has signed in."""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

from aiohttp import web

from memorax import sdk
from memorax.hosts.plugin_host import home_host
from memorax.operations.services import Services

InUse = Callable[[], AbstractContextManager[None]]

_COOKIE = "memorax"
_SIGN_IN = "This link has been used or has expired, or you are not signed in. Ask for a new one."
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Pages:
    """Their routes check a cookie, in place of the token."""

    def __init__(self, services: Services, in_use: InUse) -> None:
        self._services = services
        self._in_use = in_use
        # A browser sends a cookie to every port of its host, but only under the cookie's path.
        self._root = f"/pages/{secrets.token_urlsafe(12)}"
        # Of their own, so that a busy page cannot hold up a prompt's offers.
        self._threads = ThreadPoolExecutor(4)

    def add_to(self, router: web.UrlDispatcher) -> set[web.AbstractRoute]:
        address = self._root + "/{plugin}/{path:.*}"
        return {
            router.add_get("/sign-in/{code}", self._sign_in, allow_head=False),
            router.add_get(address, self._page, allow_head=False),
            router.add_post(address, self._page),
        }

    async def _sign_in(self, request: web.Request) -> web.Response:
        if not (admitted := self._services.visitors.admit(request.match_info["code"])):
            return web.Response(status=401, text=_SIGN_IN, headers=_HEADERS)
        plugin, cookie = admitted
        address = f"{self._root}/{plugin}/"
        response = web.Response(status=303, headers={**_HEADERS, "Location": address})
        response.set_cookie(_COOKIE, cookie, path=address, httponly=True, samesite="Lax")
        return response

    async def _page(self, request: web.Request) -> web.Response:
        services, plugin = self._services, request.match_info["plugin"]
        if not services.visitors.may_see(plugin, request.cookies.get(_COOKIE, "")):
            return web.Response(status=401, text=_SIGN_IN, headers=_HEADERS)
        # The guard has refused a foreign origin. A browser names one with every POST.
        is_own = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        if request.method == "POST" and not (is_own and "Origin" in request.headers):
            raise web.HTTPForbidden(reason="a change must come from the page itself.")
        with self._in_use():
            return await self._ask(plugin, request)

    async def _ask(self, plugin: str, request: web.Request) -> web.Response:
        services = self._services
        [extension] = (each for each in services.plugins.extensions if each.name == plugin)
        asked = sdk.PageRequest(
            method=request.method,
            path=request.match_info["path"],
            query=dict(request.query),
            body=await request.read(),
        )
        host = home_host(services.home, plugin, transport=services.in_process)
        loop = asyncio.get_running_loop()
        if (page := await loop.run_in_executor(self._threads, extension.page, host, asked)) is None:
            raise web.HTTPNotFound
        return web.Response(body=page.body, headers={**_HEADERS, "Content-Type": page.content_type})
