from collections.abc import Iterator
from uuid import uuid4

from tests.clients.model.events import event


def stream(answer: str) -> Iterator[str]:
    response = {"id": f"resp_{uuid4().hex}"}
    yield event("response.created", response=response)
    yield event(
        "response.output_item.done",
        output_index=0,
        item={
            "type": "message",
            "id": f"msg_{uuid4().hex}",
            "role": "assistant",
            "phase": "final_answer",
            "content": [{"type": "output_text", "text": answer}],
        },
    )
    yield event("response.completed", response=response)
