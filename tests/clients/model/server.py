import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.clients.model import anthropic_messages, openai_chat, openai_responses

APIS: dict[str, Callable[[str], Iterator[str]]] = {
    "/v1/messages": anthropic_messages.stream,
    "/v1/responses": openai_responses.stream,
    "/chat/completions": openai_chat.stream,
}
"""For each ending of a path, what turns an answer into server-sent events."""


class MockModel(ThreadingHTTPServer):
    """Gives one answer to every request, and keeps the requests."""

    def __init__(self, answer: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = answer
        self.requests: list[object] = []
        self.status_for: Callable[[object], int] = lambda request: 200
        """Replace this to fail a request, or to hold it back."""

    def was_told(self, text: str) -> bool:
        return any(text in string for string in _strings(self.requests))


@contextmanager
def model_answering(answer: str) -> Iterator[MockModel]:
    with MockModel(answer) as model:
        threading.Thread(target=model.serve_forever).start()
        try:
            yield model
        finally:
            model.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = urlsplit(self.path).path
        if not (stream := next((APIS[end] for end in APIS if path.endswith(end)), None)):
            self.send_error(404)
            return
        request = json.loads(body)
        self.server.requests.append(request)
        if (status := self.server.status_for(request)) != 200:
            self.send_error(status)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(stream(self.server.answer)).encode())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)
