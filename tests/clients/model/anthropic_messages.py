from collections.abc import Iterator
from uuid import uuid4

from tests.clients.model.events import event


def stream(answer: str) -> Iterator[str]:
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
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": answer})
    yield event("content_block_stop", index=0)
    yield event("message_delta", delta={"stop_reason": "end_turn"}, usage={"output_tokens": 1})
    yield event("message_stop")
