"""Real clients, connected by `memorax setup` alone, use the MCP tools and see the Skill."""

import json
import time

import pytest

from tests.clients.drivers import DRIVERS
from tests.clients.machine import Machine
from tests.clients.model.calls import McpCall
from tests.clients.model.server import model_answering

LESSON = "Release builds need link-time optimisation off, or the ARM linker runs out of memory."
QUERY = "why is link-time optimisation off"


@pytest.fixture(params=["claude", "codex"])
def client(request):
    return request.param


@pytest.fixture
def machine(model, tmp_path, client):
    machine = Machine(tmp_path / "home")
    try:
        machine.run(["memorax", "setup", "--yes", "--client", client])
        yield machine
    finally:
        machine.run(["memorax", "stop"])


def use_tool(machine, client, tool, **arguments):
    """Run a new session in which the model calls one tool, and give the tool's answer."""
    call = McpCall("memorax", tool, arguments)

    def retry_until_offered(request):
        # Codex waits one second for a server, and offers a slower one's tools from a later request.
        attempts = len(model.requests) - 1
        if 0 < attempts < 60 and model.tool_output().count("is not a function") == attempts:
            time.sleep(0.5)
            model.calls.append(call)
        return 200

    with model_answering("Done.", after=[call]) as model:
        model.status_for = retry_until_offered
        DRIVERS[client](machine, model.url, "Go on.")
    return model.tool_output()


def is_integrated(machine, client):
    clients = json.loads(machine.run(["memorax", "status", "--json"]))["clients"]
    return next(each["integrated"] for each in clients if each["id"] == client)


def test_a_memory_saved_in_one_session_is_found_in_the_next(machine, client):
    saved = use_tool(machine, client, "save", text=LESSON)
    machine.wait_until_stored()

    assert LESSON in use_tool(machine, client, "search", query=QUERY), saved
    assert LESSON in machine.run(["memorax", "search", "--json", QUERY])
    assert machine.run(["git", "status", "--porcelain", "--ignored"]) == ""

    machine.project = machine.project.with_name("another")
    machine.project.mkdir()
    machine.run(["git", "init"])
    assert LESSON not in machine.run(["memorax", "search", "--json", QUERY])


def test_the_model_is_told_of_the_skill(machine, client):
    with model_answering("Done.") as model:
        DRIVERS[client](machine, model.url, "Go on.")

    assert model.was_told("\n- memorax: ")


def test_a_server_that_the_client_adds_later_lives_beside_ours_and_outlives_it(machine, client):
    everywhere = ["--scope", "user"] if client == "claude" else []
    machine.run([client, "mcp", "add", *everywhere, "neighbour", "--", "true"])
    assert is_integrated(machine, client)

    machine.run(["memorax", "uninstall", "--yes"])

    servers = machine.run([client, "mcp", "list"])
    assert "neighbour" in servers
    assert "memorax" not in servers
    assert list(machine.project.parent.glob(".*/skills/memorax")) == []
