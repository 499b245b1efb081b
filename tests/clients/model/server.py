import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.clients.model import anthropic_messages, gemini, openai_chat, openai_responses
from tests.clients.model.calls import Call

APIS: dict[str, Callable[[str], Iterator[str]]] = {
    "/v1/messages": anthropic_messages.stream,
    "/v1/responses": openai_responses.stream,
    "/chat/completions": openai_chat.stream,
    ":streamGenerateContent": gemini.stream,
}
"""For each ending of a path, what turns an answer into server-sent events."""
_CALL_APIS: dict[str, Callable[[Call], Iterator[str]]] = {
    "/v1/messages": anthropic_messages.stream_call,
    "/v1/responses": openai_responses.stream_call,
    "/chat/completions": openai_chat.stream_call,
    ":streamGenerateContent": gemini.stream_call,
}
_TOOL_RESULTS = ("tool_result", "custom_tool_call_output", "tool")


class MockModel(ThreadingHTTPServer):
    """Makes its calls, one per request, then gives one answer to all. It keeps the requests."""

    def __init__(self, answer: str, calls: Iterable[Call] = ()) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = answer
        self.calls = list(calls)
        self.requests: list[object] = []
        self.status_for: Callable[[object], int] = lambda request: 200
        """Replace this to fail a request, or to hold it back."""

    def was_told(self, text: str) -> bool:
        return any(text in string for string in _strings(self.requests))

    def tool_output(self) -> str:
        """Give what tools answered, without the prompts and whatever hooks added to them."""
        return "\n".join(_strings(list(_tool_results(self.requests[-1]))))


@contextmanager
def model_answering(answer: str, *, after: Iterable[Call] = ()) -> Iterator[MockModel]:
    with MockModel(answer, after) as model:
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
        if not (api := next((end for end in APIS if path.endswith(end)), None)):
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
        calls = self.server.calls
        events = _CALL_APIS[api](calls.pop(0)) if calls else APIS[api](self.server.answer)
        self.wfile.write("".join(events).encode())


def _tool_results(value: object) -> Iterator[object]:
    if isinstance(value, dict) and value.get("type", value.get("role")) in _TOOL_RESULTS:
        yield value
    elif isinstance(value, dict) and "functionResponse" in value:
        yield value["functionResponse"]
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _tool_results(member)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)
