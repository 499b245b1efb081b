import json
from collections.abc import Iterator
from uuid import uuid4

from tests.clients.model.calls import Call


def stream(answer: str) -> Iterator[str]:
    return _completion({"content": answer}, "stop")


def stream_call(call: Call) -> Iterator[str]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    tool_call = {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
    return _completion({"tool_calls": [tool_call]}, "tool_calls")


def _completion(delta: dict[str, object], finish_reason: str) -> Iterator[str]:
    completion = {
        "id": f"chatcmpl-{uuid4().hex}",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "mock",
    }
    text = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}
    end = {"index": 0, "delta": {}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    for chunk in ({"choices": [text]}, {"choices": [end], "usage": usage}):
        yield f"data: {json.dumps(completion | chunk)}\n\n"
    yield "data: [DONE]\n\n"
