"""One HTTP request to the backend. http.client alone would triple the time of a hook."""

import _socket
import time

from memorax.connection import lock
from memorax.settings.home import Home, read_note

DEADLINE_HEADER = "Memorax-Deadline"
MAX_BODY_BYTES = 32 << 20


def backend_port(home: Home) -> int | None:
    """Give the port of a backend that is ready.

    Without the lock a recorded port may by now be a stranger's, who must not get token or prompt.
    """
    port = read_note(home.port) if lock.is_held(home.lock) else ""
    return int(port) if port.isdigit() else None


def post(home: Home, port: int, route: str, body: bytes, timeout: float) -> tuple[int, bytes]:
    """Give status and body, or raise `OSError` unless a whole reply arrives within `timeout`."""
    deadline = time.time() + timeout
    head = (
        f"POST {route} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n"
        f"Authorization: Bearer {read_note(home.token)}\r\n"
        f"{DEADLINE_HEADER}: {deadline}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    connection = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM)
    chunks: list[bytes] = []
    try:
        connection.settimeout(timeout)
        connection.connect((b"127.0.0.1", port))  # as bytes, the host needs no idna import
        connection.sendall(head.encode() + body)
        while (left := deadline - time.time()) > 0:
            connection.settimeout(left)
            if not (chunk := connection.recv(1 << 16)):
                return _parse(b"".join(chunks))
            chunks.append(chunk)
    finally:
        connection.close()
    raise TimeoutError("timed out")


def _parse(response: bytes) -> tuple[int, bytes]:
    head, _, body = response.partition(b"\r\n\r\n")
    if b"\r\ncontent-length: %d\r\n" % len(body) not in head.lower() + b"\r\n":
        raise ConnectionError("the reply was cut short")
    return int(head[9:12]), body
