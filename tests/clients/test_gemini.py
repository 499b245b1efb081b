"""The real Gemini CLI, connected by `memorax setup` alone."""

import json
import shutil
from pathlib import Path

import pytest

from tests.clients.drivers import claude, gemini
from tests.clients.machine import Machine
from tests.clients.model.calls import McpCall, NativeCall
from tests.clients.model.server import model_answering
from tests.clients.test_lessons import ERROR, FAILING, PROGRAM, WAY_OUT
from tests.clients.test_shared_memory import DECISION, FOLLOW_UP, QUESTION

NOTE = "Release builds need link-time optimisation off, or the ARM linker runs out of memory."


@pytest.fixture
def machine(model, tmp_path):
    machine = Machine(tmp_path / "home")
    try:
        machine.run(["memorax", "setup", "--yes", "--client=gemini", "--client=claude"])
        yield machine
    finally:
        machine.run(["memorax", "stop"])


def session(machine, prompt, *calls, answer="Done.", ask=gemini.ask, options=()):
    with model_answering(answer, after=calls) as model:
        assert answer in ask(machine, model.url, prompt, *options)
    machine.wait_until_stored()
    return model


def shell(command):
    return NativeCall("run_shell_command", {"command": command})


def exported(machine):
    return [json.loads(line) for line in machine.run(["memorax", "export"]).splitlines()]


def test_a_turn_in_gemini_reaches_the_model_of_another_client(machine):
    session(machine, QUESTION, answer=DECISION)

    assert session(machine, FOLLOW_UP, ask=claude.ask).was_told(DECISION), machine.trace()
    assert machine.run(["git", "status", "--porcelain", "--ignored"]) == ""


def test_another_clients_turn_reaches_gemini_and_is_not_stored_again(machine):
    session(machine, QUESTION, answer=DECISION, ask=claude.ask)

    assert session(machine, FOLLOW_UP).was_told(DECISION), machine.trace()
    assert [turn["user"] for turn in exported(machine)] == [QUESTION, FOLLOW_UP]


def test_a_resumed_session_goes_on_and_import_finds_nothing_new(machine):
    session(machine, QUESTION, answer=DECISION)
    session(machine, "Name the module for that.", answer="totals.py", options=["--resume=latest"])
    by_hooks = exported(machine)

    machine.run(["memorax", "import", "--client", "gemini"])

    assert [turn["assistant"] for turn in by_hooks] == [DECISION, "totals.py"], machine.trace()
    assert exported(machine) == by_hooks


def test_the_model_has_the_tools_and_is_told_of_the_skill(machine):
    session(machine, "Go on.", McpCall("memorax", "save", {"text": NOTE}))

    model = session(machine, "Go on.", McpCall("memorax", "search", {"query": "ARM linker"}))

    assert NOTE in model.tool_output()
    assert model.was_told("<name>memorax</name>")


def test_a_lesson_is_learned_and_told_when_the_command_fails_again(machine):
    (machine.project / "migrate").write_text(PROGRAM)
    (machine.project / "migrate").chmod(0o755)
    session(machine, "Update the schema.", shell(FAILING), shell(WAY_OUT), options=["--yolo"])
    assert WAY_OUT in machine.run(["memorax", "lessons", "--json"]), machine.trace()

    model = session(machine, "Good morning", shell(FAILING), options=["--yolo"])

    assert ERROR in model.tool_output()
    assert WAY_OUT in model.tool_output(), machine.trace()


def test_a_warning_about_a_file_is_told_when_it_is_read(machine):
    warning = "Never reorder the columns in export.py, because the bank reads them by position."
    (machine.project / "export.py").write_text("COLUMNS = []\n")
    machine.run(["memorax", "add", warning, "--file", "export.py"])

    model = session(machine, "Good morning", NativeCall("read_file", {"file_path": "export.py"}))

    assert warning in model.tool_output(), machine.trace()


@pytest.mark.parametrize("remains", [None, "#!/bin/sh\necho broken; echo broken >&2; exit 2\n"])
def test_a_removed_or_broken_memorax_blocks_no_prompt(machine, remains):
    machine.run(["memorax", "stop"])
    settings = Path(machine.environment["HOME"], ".gemini/settings.json")
    launcher = Path(json.loads(settings.read_text())["mcpServers"]["memorax"]["command"])
    if remains:
        launcher.write_text(remains)
    else:
        shutil.rmtree(launcher.parent)

    with model_answering(DECISION) as model:
        assert DECISION in gemini.ask(machine, model.url, QUESTION)

    assert len(model.requests) == 1
