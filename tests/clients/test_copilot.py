"""The real GitHub Copilot CLI, connected by `memorax setup`, beside Claude Code."""

import json
import shlex
from pathlib import Path

import pytest

from tests.clients.drivers import claude, copilot
from tests.clients.machine import Machine
from tests.clients.model.calls import NativeCall
from tests.clients.model.server import model_answering
from tests.clients.test_lessons import ERROR, FAILING, PROGRAM, WAY_OUT
from tests.clients.test_mcp import LESSON, QUERY
from tests.clients.test_shared_memory import DECISION, FOLLOW_UP, QUESTION

PREFERENCE = "Write commit subjects in the imperative."


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Copilot unpacks itself there at its first start."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def machine(model, tmp_path, cache):
    machine = Machine(tmp_path / "home")
    machine.environment["XDG_CACHE_HOME"] = str(cache)
    try:
        machine.run(["memorax", "setup", "--yes", "--client=copilot", "--client=claude"])
        yield machine
    finally:
        machine.run(["memorax", "stop"])


def session(machine, prompt, *calls, answer="Done.", options=("--allow-all-tools",)):
    with model_answering(answer, after=calls) as model:
        assert answer in copilot.ask(machine, model.url, prompt, *options)
    return model


def bash(command):
    return NativeCall("bash", {"command": command, "description": "Run"})


def exported(machine):
    machine.wait_until_stored()
    return [json.loads(line) for line in machine.run(["memorax", "export"]).splitlines()]


@pytest.mark.parametrize(
    ("first", "second"), [(copilot, claude), (claude, copilot)], ids=["from", "to"]
)
def test_a_turn_reaches_the_model_of_the_other_client(machine, first, second):
    with model_answering(DECISION) as model:
        first.ask(machine, model.url, QUESTION)
    machine.wait_until_stored()

    with model_answering("Noted.") as model:
        second.ask(machine, model.url, FOLLOW_UP)

    assert model.was_told(DECISION), machine.trace()
    assert machine.run(["git", "status", "--porcelain", "--ignored"]) == ""


def test_the_model_sees_the_skill_and_finds_unasked_what_it_saved(machine):
    save = NativeCall("memorax-save", {"text": LESSON})
    saving = session(machine, "Go on.", save, options=["--allow-tool=memorax"])
    machine.wait_until_stored()

    model = session(machine, "Go on.", NativeCall("memorax-search", {"query": QUERY}), options=())

    assert LESSON in model.tool_output(), saving.tool_output()
    assert model.was_told("<name>memorax</name>")


def test_a_lesson_is_learned_and_told_when_the_command_fails_again(machine):
    (machine.project / "migrate").write_text(PROGRAM)
    (machine.project / "migrate").chmod(0o755)
    session(machine, "Bring the schema up to date.", bash(FAILING), bash(WAY_OUT))
    machine.wait_until_stored()

    model = session(machine, "Good morning", bash(FAILING))

    assert ERROR in model.tool_output()
    assert WAY_OUT in model.tool_output(), machine.trace()


def test_a_warning_is_told_when_its_file_is_read(machine):
    (path := machine.project / "totals.py").touch()
    warning = "Never use floats in totals.py, because the tax office rejects rounding drift."
    machine.run(["memorax", "add", warning, "--file", path.name])
    machine.wait_until_stored()

    model = session(machine, "Good morning", NativeCall("view", {"path": str(path)}))

    assert warning in model.tool_output(), machine.trace()


def test_a_new_session_and_its_subagent_are_told_preferences(machine):
    session(machine, f"remember: {PREFERENCE}")
    machine.wait_until_stored()
    task = {"agent_type": "general-purpose", "name": "aide", "description": "Look", "mode": "sync"}

    model = session(machine, "Good morning", NativeCall("task", task | {"prompt": "Look around."}))

    parent, child, _ = map(json.dumps, model.requests)
    assert PREFERENCE in parent, machine.trace()
    assert PREFERENCE in child, machine.trace()
    assert "Good morning" not in child


def test_a_failed_turn_is_kept_as_unfinished_and_import_adds_nothing(machine):
    with model_answering("Unheard.") as model:
        model.status_for = lambda request: 400
        with pytest.raises(AssertionError):
            copilot.ask(machine, model.url, QUESTION)
    session(machine, FOLLOW_UP, answer=DECISION)
    stored = exported(machine)

    machine.run(["memorax", "import", "--client", "copilot"])

    assert [(m["user"], m.get("outcome")) for m in stored] == [
        (QUESTION, "unfinished"),
        (FOLLOW_UP, None),
    ]
    assert exported(machine) == stored


def test_claude_codes_hooks_in_the_project_store_no_second_turn(machine):
    (project := machine.project / ".claude").mkdir()
    settings = json.loads((machine.project.parent / ".claude/settings.json").read_text())
    (project / "settings.json").write_text(json.dumps({"hooks": settings["hooks"]}))

    session(machine, QUESTION, answer=DECISION, options=["--trust-folder"])

    assert [memory["user"] for memory in exported(machine)] == [QUESTION]
    assert "claude" not in machine.trace()


@pytest.mark.parametrize("script", [None, "#!/bin/sh\necho broken; echo broken >&2; exit 2\n"])
def test_a_removed_or_broken_memorax_blocks_neither_prompt_nor_tool(machine, script):
    hooks = json.loads((machine.project.parent / ".copilot/hooks/memorax.json").read_text())
    launcher = Path(shlex.split(hooks["hooks"]["agentStop"][0]["bash"])[0])
    launcher.write_text(script) if script else launcher.unlink()

    model = session(machine, "Go on.", bash("echo $((6 * 7))nd"))

    assert "42nd" in model.tool_output()
    assert len(model.requests) == 2


def test_uninstall_leaves_a_server_that_copilot_added_later(machine):
    machine.run(["copilot", "mcp", "add", "neighbour", "--", "true"])

    machine.run(["memorax", "uninstall", "--yes"])

    servers = machine.run(["copilot", "mcp", "list"])
    assert "neighbour" in servers
    assert "memorax" not in servers
    assert list((machine.project.parent / ".copilot").rglob("memorax*")) == []
