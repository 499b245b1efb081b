"""The private channel to the index process: a Unix socket or a named pipe that carries JSON.

Each side proves that it knows a key, which only the owner of the home can read.
"""

import contextlib
import json
import os
import secrets
import sys
import tempfile
import time
from multiprocessing import AuthenticationError, connection
from pathlib import Path
from typing import Any

import attrs

from memorax import sdk
from memorax_code.service import registry

BROKEN = (OSError, EOFError, AuthenticationError)
_MAX_FOLDER_BYTES = 60


@attrs.frozen(kw_only=True)
class Request:
    root: str
    folder: str
    question: str
    arguments: dict[str, object]


@attrs.frozen
class Address:
    name: str
    key: str

    @classmethod
    def create(cls) -> "Address":
        name = f"memorax-code-{secrets.token_hex(8)}"
        if sys.platform == "win32":
            return cls(rf"\\.\pipe\{name}", secrets.token_hex())
        # A socket's path has about 100 bytes at most, so it cannot lie in the home.
        parent = tempfile.gettempdir()
        folder = Path(parent if len(os.fsencode(parent)) <= _MAX_FOLDER_BYTES else "/tmp", name)
        folder.mkdir(mode=0o700)
        return cls(str(folder / "socket"), secrets.token_hex())

    def publish(self, host: sdk.HomeHost) -> None:
        sdk.write_file(_note(host), json.dumps(attrs.asdict(self)).encode())

    def withdraw(self, host: sdk.HomeHost) -> None:
        """Or a question would go to whoever next takes this name."""
        if published(host) == self:
            with contextlib.suppress(OSError):
                _note(host).unlink()
        self.discard()

    def is_lost(self, host: sdk.HomeHost) -> bool:
        """Users empty caches, and systems their temporary folders."""
        return published(host) != self or not (sys.platform == "win32" or os.path.exists(self.name))

    def discard(self) -> None:
        if sys.platform == "win32":  # a pipe goes with its process, and to unlink it is to connect
            return
        with contextlib.suppress(OSError):
            os.unlink(self.name)
            os.rmdir(os.path.dirname(self.name))


def _note(host: sdk.HomeHost) -> Path:
    return registry.cache_of(host) / "address.json"


def note_use(host: sdk.HomeHost) -> None:
    with contextlib.suppress(OSError):
        os.utime(_note(host))


def unused_seconds(host: sdk.HomeHost) -> float:
    """By the wall clock, so that the time a laptop sleeps counts too."""
    try:
        return abs(time.time() - _note(host).stat().st_mtime)
    except OSError:
        return 0


def published(host: sdk.HomeHost) -> Address | None:
    try:
        return sdk.parse_json(_note(host).read_bytes(), Address)
    except (OSError, sdk.Unreadable):
        return None


def exchange(host: sdk.HomeHost, request: Request, seconds: float) -> dict[str, Any]:
    """Give the reply. Raise `TimeoutError` if it is late, or another of `BROKEN`."""
    if not (address := published(host)):
        raise ConnectionRefusedError
    # `Client` would wait for the challenge for ever.
    with connection.Client(address.name) as line:
        if not line.poll(seconds):
            raise TimeoutError
        connection.answer_challenge(line, address.key.encode())
        connection.deliver_challenge(line, address.key.encode())
        line.send_bytes(json.dumps(attrs.asdict(request)).encode())
        if not line.poll(seconds):
            raise TimeoutError
        reply: dict[str, Any] = json.loads(line.recv_bytes())
        return reply


def receive(line: connection.Connection, address: Address) -> Request:
    connection.deliver_challenge(line, address.key.encode())
    connection.answer_challenge(line, address.key.encode())
    return sdk.parse_json(line.recv_bytes(), Request)
