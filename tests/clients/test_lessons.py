"""The way past a failed command, found in one real client, is told in the others."""

import json

import pytest

from tests.clients.drivers import DRIVERS
from tests.clients.machine import Machine
from tests.clients.model.calls import NativeCall
from tests.clients.model.server import model_answering

FAILING, WAY_OUT = "./migrate up", "./migrate up --profile sandbox"
ERROR = "error: no database profile was chosen"
PROGRAM = f'#!/bin/sh\n[ "$2" = --profile ] && exec echo migrated\necho "{ERROR}" >&2\nexit 3\n'
SHELL_CALLS = {
    "claude": lambda command: NativeCall("Bash", {"command": command}),
    "codex": lambda command: NativeCall("exec_command", {"cmd": command}),
    "opencode": lambda command: NativeCall("bash", {"command": command, "description": "Run"}),
}
# Without a title, OpenCode asks the model for one, and that request would take a call.
OPTIONS = {"claude": ["--allowedTools", "Bash"], "codex": [], "opencode": ["--title", "Work"]}


@pytest.fixture
def machine(model, tmp_path):
    machine = Machine(tmp_path / "home")
    (machine.project / "migrate").write_text(PROGRAM)
    (machine.project / "migrate").chmod(0o755)
    try:
        machine.run(["memorax", "setup", "--yes", *(f"--client={each}" for each in SHELL_CALLS)])
        yield machine
    finally:
        machine.run(["memorax", "stop"])


def session(machine, client, prompt, *commands):
    """Give the model's requests: one before the commands, and one after each."""
    with model_answering("Done.", after=map(SHELL_CALLS[client], commands)) as model:
        DRIVERS[client](machine, model.url, prompt, *OPTIONS[client])
    assert ERROR in model.tool_output()
    machine.wait_until_stored()
    return [json.dumps(request) for request in model.requests]


@pytest.mark.parametrize(
    ("first", "others"), [("claude", ["codex", "opencode"]), ("codex", ["claude"])]
)
def test_a_client_that_fails_as_another_did_is_told_the_way_out_at_once(machine, first, others):
    session(machine, first, "Bring the schema up to date.", FAILING, WAY_OUT)
    assert WAY_OUT in machine.run(["memorax", "lessons", "--json"]), machine.trace()

    for client in others:
        before, after = session(machine, client, "Good morning", FAILING)

        # The brief may have named it already, so only one more mention proves the tool's hook.
        assert after.count(WAY_OUT) > before.count(WAY_OUT), f"{client}:\n{machine.trace()}"
