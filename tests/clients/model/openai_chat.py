import json
from collections.abc import Iterator
from uuid import uuid4


def stream(answer: str) -> Iterator[str]:
    completion = {
        "id": f"chatcmpl-{uuid4().hex}",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "mock",
    }
    text = {"index": 0, "delta": {"role": "assistant", "content": answer}, "finish_reason": None}
    end = {"index": 0, "delta": {}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    for chunk in ({"choices": [text]}, {"choices": [end], "usage": usage}):
        yield f"data: {json.dumps(completion | chunk)}\n\n"
    yield "data: [DONE]\n\n"
