"""A handoff written in one real client reaches another's first model request."""

import json

import pytest

from tests.clients.drivers import DRIVERS
from tests.clients.machine import Machine
from tests.clients.model.server import model_answering
from tests.clients.test_mcp import use_tool

NEXT_STEP = "Convert the refund endpoint to integer cents"


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_a_handoff_reaches_the_first_request_of_another_client(model, tmp_path, first, second):
    machine = Machine(tmp_path / "home")
    try:
        machine.run(["memorax", "setup", "--yes", "--client", first, "--client", second])
        assert "Saved as" in use_tool(machine, first, "handoff", goal="Cents", next=NEXT_STEP)

        with model_answering("Noted.") as mock:
            DRIVERS[second](machine, mock.url, "Good morning")

        requests = [text for text in map(json.dumps, mock.requests) if "Good morning" in text]
        assert NEXT_STEP in requests[0], machine.trace()
    finally:
        machine.run(["memorax", "stop"])
