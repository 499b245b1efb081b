"""The MCP server on stdio: a relay to the backend, which runs the tools.

Each open agent keeps one, and some give it a second to answer. The MCP SDK alone takes longer to
load, and six times the memory, so the few messages that a tool server needs are handled here.
"""

import json
import os
import sys
import threading

from memorax import __version__
from memorax.connection.calls import Json, call_port, ensure_running
from memorax.connection.wire import backend_port
from memorax.mcp.channel import Channel, ProtocolError
from memorax.mcp.project import folder_among
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_WITH_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_STATELESS = "2026-07-28"
_META = "io.modelcontextprotocol/"
_SELF = {"name": "memorax", "version": __version__}
_ABOUT = {
    "capabilities": {"tools": {"listChanged": False}},
    "instructions": "The project's long-term memory, shared by the user's coding agents. Search it "
    "when earlier work could change your next step. Memories may be outdated; the code "
    "outranks them.",
}
_UNCACHED = {"ttlMs": 0, "cacheScope": "private"}
_LIST_SECONDS, _ROOTS_SECONDS, _CALL_SECONDS, _LINGERING_SECONDS = 5, 10, 1000, 30


class _Relay:
    def __init__(self, home: Home, client: str, channel: Channel) -> None:
        self._home, self._client, self._channel = home, client, channel
        self._has_roots = False

    def answer(self, method: str, params: Json) -> Json:
        version = _object(params.get("_meta")).get(f"{_META}protocolVersion")
        if method == "initialize" or version is None:
            return self._result(method, params, is_stateless=False)
        if version != _STATELESS:
            details = {"supported": [_STATELESS], "requested": version}
            raise ProtocolError(-32022, "Unsupported protocol version", details)
        result = self._result(method, params, is_stateless=True)
        return {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SELF}, **result}

    def _result(self, method: str, params: Json, *, is_stateless: bool) -> Json:
        match method:
            case "initialize":
                self._has_roots = "roots" in _object(params.get("capabilities"))
                wanted = params.get("protocolVersion")
                version = wanted if wanted in _WITH_HANDSHAKE else _WITH_HANDSHAKE[-1]
                return {"protocolVersion": version, "serverInfo": _SELF, **_ABOUT}
            case "server/discover" if is_stateless:
                return {"supportedVersions": [_STATELESS], **_ABOUT, **_UNCACHED}
            case "ping":
                return {}
            case "tools/list":
                return self._tools() | (_UNCACHED if is_stateless else {})
            case "tools/call":
                return self._call(params, is_stateless=is_stateless)
        raise ProtocolError(-32601, "Method not found", method)

    def _tools(self) -> Json:
        """Listing them starts no backend: the user may have stopped it."""
        try:
            if port := backend_port(self._home):
                return call_port(self._home, port, "tools", {}, _LIST_SECONDS)
        except MemoraxError:
            pass
        import subprocess

        command = [sys.executable, "-E", "-P", "-m", "memorax.mcp.toolbox"]
        listed: Json = json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL))
        return listed

    def _call(self, params: Json, *, is_stateless: bool) -> Json:
        meta = _object(params.get("_meta"))
        roots = _object(params.get("inputResponses")).get("roots")
        if (
            is_stateless
            and roots is None
            and "roots" in _object(meta.get(f"{_META}clientCapabilities"))
        ):
            asking = {"roots": {"method": "roots/list"}}
            return {"resultType": "input_required", "inputRequests": asking}
        try:
            if self._home.is_paused(self._client):
                raise MemoraxError("the user has stopped MemoraX.", "Go on without it.")
            if self._has_roots and not is_stateless:
                roots = self._roots()
            request = {
                "name": params.get("name"),
                "given": params.get("arguments") or {},
                "client": self._client,
                "cwd": folder_among(_object(roots).get("roots")),
                "environment": dict(os.environ),
                "meta": meta,
            }
            port = ensure_running(self._home)
            text, is_error = (
                call_port(self._home, port, "tool", request, _CALL_SECONDS)["text"],
                False,
            )
        except MemoraxError as error:
            text, is_error = f"{error} {error.hint}".strip(), True
        return {"content": [{"type": "text", "text": text}], "isError": is_error}

    def _roots(self) -> object:
        """Asked at each call, so that another project in the same window is never mistaken."""
        if (reply := self._channel.ask("roots/list", _ROOTS_SECONDS)) is None:
            raise MemoraxError("the host did not say which project is open.", "Try again.")
        return reply.get("result")


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def run(root: str | None, client: str) -> None:
    channel = Channel(sys.stdin.buffer, sys.stdout.buffer)
    relay = _Relay(Home(root) if root else Home.find(), client, channel)
    for request in channel.requests():
        if request["method"].startswith("tools/"):  # which may be slow, or ask back
            threading.Thread(target=channel.answer, args=(request, relay.answer)).start()
        else:
            channel.answer(request, relay.answer)
    # The host has hung up. Calls under way may finish, but not keep the process for long.
    ending = threading.Timer(_LINGERING_SECONDS, os._exit, [0])
    ending.daemon = True
    ending.start()
