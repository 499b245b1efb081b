"""JSON-RPC with an MCP host, a message a line."""

import itertools
import json
import os
import queue
import threading
from collections.abc import Callable, Iterator
from typing import BinaryIO

from memorax.connection.calls import Json


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, data: object = None) -> None:
        super().__init__(message)
        self.fields = {"code": code, "message": message, "data": data}


class Channel:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._sending, self._numbers = threading.Lock(), itertools.count(1)
        self._awaited: dict[str, queue.SimpleQueue[Json | None]] = {}

    def requests(self) -> Iterator[Json]:
        """Give them until the host hangs up, and pass over all else."""
        for line in self._incoming:
            try:
                message = json.loads(line.decode("utf-8-sig", "replace"))
            except (ValueError, RecursionError):
                continue
            if not (isinstance(message, dict) and "id" in message):
                continue
            if isinstance(message.get("method"), str):
                yield message
            elif awaited := self._awaited.get(str(message["id"])):
                awaited.put(message)
        for awaited in list(self._awaited.values()):
            awaited.put(None)

    def answer(self, request: Json, handle: Callable[[str, Json], Json]) -> None:
        params = request.get("params")
        try:
            outcome = {
                "result": handle(request["method"], params if isinstance(params, dict) else {})
            }
        except ProtocolError as error:
            outcome = {"error": error.fields}
        except Exception as error:  # noqa: BLE001 - the host waits for every request
            outcome = {"error": {"code": -32603, "message": f"{type(error).__name__}: {error}"}}
        self._send({"id": request["id"], **outcome})

    def ask(self, method: str, seconds: float) -> Json | None:
        """Give the host's reply, or None if none comes."""
        key = f"memorax-{next(self._numbers)}"
        self._awaited[key] = queue.SimpleQueue()
        try:
            self._send({"id": key, "method": method})
            return self._awaited[key].get(timeout=seconds)
        except queue.Empty:
            return None
        finally:
            del self._awaited[key]

    def _send(self, message: Json) -> None:
        with self._sending:
            try:
                self._outgoing.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                self._outgoing.flush()
            except OSError:  # the host is gone
                os._exit(0)
