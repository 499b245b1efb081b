import json
from collections.abc import Iterator

from tests.clients.model.calls import Call, McpCall


def stream(answer: str) -> Iterator[str]:
    return _response({"text": answer})


def stream_call(call: Call) -> Iterator[str]:
    name = f"mcp_{call.server}_{call.tool}" if isinstance(call, McpCall) else call.name
    return _response({"functionCall": {"name": name, "args": call.arguments}})


def _response(part: dict[str, object]) -> Iterator[str]:
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    yield f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"
