"""The HTTP routes of the operations, for this user's processes alone."""

import hmac
import logging
import time

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from memorax.connection.calls import route_of
from memorax.connection.wire import DEADLINE_HEADER, MAX_BODY_BYTES
from memorax.operations.hooks import answer_hook
from memorax.operations.services import Services
from memorax.operations.table import OPERATIONS, Operation
from memorax.server.pages import InUse, Pages
from memorax.server.tool_routes import add_tool_routes
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home, read_note

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_DEFAULT_HOOK_SECONDS = 30
logger = logging.getLogger(__name__)


def application(services: Services, in_use: InUse) -> web.Application:
    async def hook(request: web.Request) -> web.Response:
        deadline = float(request.headers.get(DEADLINE_HEADER, time.time() + _DEFAULT_HOOK_SECONDS))
        if deadline < time.time():
            return _error(408, "the hook has given up, and has queued this itself.")
        client = request.match_info["client"]
        return web.Response(
            body=await answer_hook(services, client, await request.read(), deadline)
        )

    app = web.Application(client_max_size=MAX_BODY_BYTES + 1)
    pages = Pages(services, in_use).add_to(app.router)
    app.middlewares.extend([_guard(services.home, in_use, pages), _errors])
    app.router.add_post("/v1/hooks/{client}", hook)
    add_tool_routes(app.router, services)
    for operation in OPERATIONS:
        app.router.add_post(route_of(operation.name), _handler(services, operation))
    return app


def _handler(services: Services, operation: Operation) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        response = await operation.answer(services, await request.read())
        return web.Response(body=response, content_type="application/json")

    return handle


def _error(status: int, cause: str, hint: str = "") -> web.Response:
    return web.json_response({"error": cause, "hint": hint}, status=status)


def _guard(home: Home, in_use: InUse, pages: set[web.AbstractRoute]) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # A web page can reach loopback, by its own name too if it rebinds that in DNS.
        origin = request.headers.get("Origin", f"http://{request.host}")
        if (
            request.host.partition(":")[0] not in _LOOPBACK_NAMES
            or origin != f"http://{request.host}"
        ):
            return _error(403, "the backend answers no other host or origin.")
        if request.match_info.route in pages:
            return await handler(request)
        given = request.headers.get("Authorization", "").encode(errors="replace")
        token = read_note(home.token)
        if not (token and hmac.compare_digest(given, f"Bearer {token}".encode())):
            return _error(401, "the token is missing or wrong.", "see `memorax status --json`.")
        with in_use():
            return await handler(request)

    return guard


@web.middleware
async def _errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        if (request.content_length or 0) > MAX_BODY_BYTES:
            return _error(413, f"the request is over {MAX_BODY_BYTES >> 20} MiB.", "send less.")
        return await handler(request)
    except MemoraxError as error:
        return _error(400, str(error), error.hint)
    except web.HTTPException as error:
        return _error(error.status, error.reason)
    except OSError as error:
        logger.exception("%s failed", request.path)
        hint = "check that path, its permissions and the free space."
        return _error(500, f"the backend failed: {error}.", hint)
    except Exception as error:
        logger.exception("%s failed", request.path)
        return _error(500, f"the backend failed: {type(error).__name__}.", "see `memorax logs`.")
