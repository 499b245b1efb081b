import json
from collections.abc import Iterator
from uuid import uuid4

from tests.clients.model.calls import Call
from tests.clients.model.events import event


def stream(answer: str) -> Iterator[str]:
    return _response(
        type="message",
        id=f"msg_{uuid4().hex}",
        role="assistant",
        phase="final_answer",
        content=[{"type": "output_text", "text": answer}],
    )


def stream_call(call: Call) -> Iterator[str]:
    # Codex's default model reaches every tool through JavaScript.
    script = f"text(await tools.{call.name}({json.dumps(call.arguments)}))"
    return _response(
        type="custom_tool_call", call_id=f"call_{uuid4().hex}", name="exec", input=script
    )


def _response(**item: object) -> Iterator[str]:
    response = {"id": f"resp_{uuid4().hex}"}
    yield event("response.created", response=response)
    yield event("response.output_item.done", output_index=0, item=item)
    yield event("response.completed", response=response)
