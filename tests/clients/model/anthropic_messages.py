import json
from collections.abc import Iterator
from uuid import uuid4

from tests.clients.model.calls import Call
from tests.clients.model.events import event


def stream(answer: str) -> Iterator[str]:
    delta = {"type": "text_delta", "text": answer}
    return _message({"type": "text", "text": ""}, delta, "end_turn")


def stream_call(call: Call) -> Iterator[str]:
    block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call.name, "input": {}}
    delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    return _message(block, delta, "tool_use")


def _message(block: object, delta: object, stop_reason: str) -> Iterator[str]:
    yield event(
        "message_start",
        message={
            "type": "message",
            "id": f"msg_{uuid4().hex}",
            "role": "assistant",
            "model": "mock",
            "content": [],
            "usage": {"input_tokens": 1, "output_tokens": 0},
        },
    )
    yield event("content_block_start", index=0, content_block=block)
    yield event("content_block_delta", index=0, delta=delta)
    yield event("content_block_stop", index=0)
    yield event("message_delta", delta={"stop_reason": stop_reason}, usage={"output_tokens": 1})
    yield event("message_stop")
