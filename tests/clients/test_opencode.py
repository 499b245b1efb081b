"""The real OpenCode with the MemoraX plugin inside. `opencode` and `node` must be on the PATH."""

import json
import shutil
from pathlib import Path

import pytest

from memorax import sdk
from memorax_opencode import plugin, transport
from tests.clients.drivers import opencode
from tests.clients.machine import Machine
from tests.clients.model.calls import NativeCall
from tests.clients.model.server import model_answering

QUESTION = "Which queue does the nightly export job publish to?"
FACT = "The nightly export job publishes to the queue called heron."
SETUP = ["memorax", "setup", "--yes", "--client", "opencode"]
TOOLS = ("search", "show", "save", "feedback", "forget")
SKILL = "Search, save and correct this project"


@pytest.fixture
def machine(model, tmp_path):
    machine = Machine(tmp_path / "home")
    machine.environment["MEMORAX_HOME"] = str(tmp_path / "it's #1 home")
    yield machine
    machine.run(["memorax", "stop"])


def memories(machine):
    machine.run(["memorax", "start"])
    machine.wait_until_stored()
    return [json.loads(line) for line in machine.run(["memorax", "export"]).splitlines()]


def turns(machine):
    return [(turn["user"], turn["assistant"]) for turn in memories(machine) if turn.get("user")]


def install(config_home, hook):
    runtime = sdk.HookRuntime(
        argv=(str(hook),), shell_command="", marker=hook.name, folder=hook, mcp_argv=(), skill={}
    )
    edit = transport.edit(config_home, runtime)
    edit.apply()
    return edit.path


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o700)


def test_recall_reaches_the_real_request_its_retry_and_the_next_turn(machine):
    machine.run(SETUP)
    machine.run(["memorax", "add", FACT])
    machine.wait_until_stored()

    with model_answering("It is heron.") as model:
        statuses = iter([500])
        model.status_for = lambda request: next(statuses, 200) if "tools" in request else 200
        opencode.ask(machine, model.url, QUESTION)
        opencode.ask(machine, model.url, QUESTION, "--continue")

    real = [json.dumps(request) for request in model.requests if "tools" in request]
    assert len(model.requests) == len(real) + 1, "OpenCode also asks for a title"
    assert [request.count(FACT) for request in real] == [1, 1, 1]
    assert set(turns(machine)) == {(QUESTION, "It is heron.")}


def test_the_model_is_offered_the_tools_and_the_skill(machine):
    machine.run(SETUP)
    settings = Path(machine.environment["HOME"], ".config/opencode")
    (settings / "opencode.jsonc").write_text('// mine\n{"mcp": {"other": {"enabled": false}}}\n')

    with model_answering(FACT) as model:
        opencode.ask(machine, model.url, QUESTION)

    [request] = [request for request in model.requests if "tools" in request]
    offered = {tool["function"]["name"] for tool in request["tools"]}
    assert offered >= {f"memorax_{name}" for name in TOOLS}
    assert model.was_told(SKILL)


def test_opencode_answers_when_the_memorax_home_is_gone(machine):
    machine.run(SETUP)
    machine.run(["memorax", "stop"])
    shutil.rmtree(machine.environment["MEMORAX_HOME"])

    with model_answering(FACT) as model:
        assert opencode.ask(machine, model.url, QUESTION).strip() == FACT


def test_hook_fork_export_and_database_give_each_turn_once(machine, tmp_path):
    with model_answering(FACT) as model:
        opencode.ask(machine, model.url, QUESTION)
    machine.run(SETUP)
    with model_answering("At two in the morning.") as model:
        opencode.ask(machine, model.url, "When does it run?", "--continue", "--fork")
    assert ("When does it run?", "At two in the morning.") in turns(machine)

    machine.run(["memorax", "import", "--client", "opencode"])
    for session in json.loads(opencode.run(machine, ["session", "list", "--format", "json"])):
        export = tmp_path / "export.json"
        export.write_text(opencode.run(machine, ["export", session["id"]]))
        machine.run(["memorax", "import", "--client", "opencode", str(export)])

    assert turns(machine) == [(QUESTION, FACT), ("When does it run?", "At two in the morning.")]


@pytest.mark.parametrize("body", [None, "echo not JSON; exit 2", "exec sleep 600"])
def test_a_launcher_that_is_gone_broken_or_stuck_does_not_fail_the_turn(tmp_path, body):
    machine, hook = Machine(tmp_path), tmp_path / "hook"
    if body:
        script(hook, body)
    install(tmp_path / ".config/opencode", hook)

    with model_answering(FACT, after=[NativeCall("bash", {"command": "echo $((6 * 7))"})]) as model:
        assert opencode.ask(machine, model.url, QUESTION, "--title", "Titled").strip() == FACT

    assert "42\n" in model.tool_output().splitlines(keepends=True)


def test_a_payload_holds_only_its_own_turn_and_stays_small(tmp_path):
    hook, log = tmp_path / "hook", tmp_path / "payloads"
    script(hook, f"(cat; echo) >> '{log}'")
    module = shutil.copy(install(tmp_path, hook), tmp_path / "plugin.mjs")
    player = Path(__file__).parent / "opencode/long_session.mjs"

    messages_read = int(Machine(tmp_path).run(["node", str(player), str(module)]))

    payloads = log.read_bytes().splitlines()
    events = [plugin.memorax_decode(payload) for payload in payloads]
    assert [
        [(turn.user, turn.assistant) for turn in event.turns]
        for event in events
        if isinstance(event, sdk.TurnsDelivered)
    ] == [[("Question 999", "Answer 999")], [("Question 1000", "Answer 1000")]]
    assert max(map(len, payloads)) <= 8 << 20
    assert messages_read < 50


def test_a_plan_a_follow_up_and_an_undo_reach_back_before_their_prompt(tmp_path):
    hook, log = tmp_path / "hook", tmp_path / "payloads"
    script(hook, f"payload=$(cat); printf '%s\\n' \"$payload\" >> '{log}'")
    module = shutil.copy(install(tmp_path, hook), tmp_path / "plugin.mjs")
    player = Path(__file__).parent / "opencode/turns_that_reach_back.mjs"

    Machine(tmp_path).run(["node", str(player), str(module)])

    events = map(plugin.memorax_decode, log.read_bytes().splitlines())
    found = [
        turn for event in events if isinstance(event, sdk.TurnsDelivered) for turn in event.turns
    ]
    assert [(turn.assistant, turn.plans, turn.undoes) for turn in found] == [
        ("Planned", (), ()),
        ("Done", ("The plan.",), ()),
        ("Done\n\nClean", ("The plan.",), ()),
        ("Made", (), ()),
        ("Right", (), (found[3].id,)),
    ]
    assert b"SOURCE" not in log.read_bytes()


def test_commands_files_and_subagents_are_reported_and_the_reply_reaches_the_model(tmp_path):
    machine, hook, log = Machine(tmp_path), tmp_path / "hook", tmp_path / "payloads"
    script(
        hook,
        f"payload=$(cat); printf '%s\\n' \"$payload\" >> '{log}'\n"
        f"""echo '{{"context": "ADVICE-'$(wc -l < '{log}')'."}}'""",
    )
    install(tmp_path / ".config/opencode", hook)
    notes = str(machine.project / "notes.md")
    calls = [
        NativeCall("bash", {"command": "echo broken >&2; exit 3"}),
        NativeCall("bash", {"command": "seq 5000"}),
        NativeCall("bash", {"command": "sleep 9", "timeout": 100}),
        NativeCall("glob", {"pattern": "*"}),
        NativeCall("write", {"filePath": notes, "content": "SOURCE"}),
        NativeCall("read", {"filePath": notes}),
        NativeCall("task", {"description": "Look", "prompt": "Look.", "subagent_type": "general"}),
        NativeCall("bash", {"command": "true"}),
    ]

    with model_answering(FACT, after=calls) as model:
        opencode.ask(machine, model.url, QUESTION, "--title", "Titled")

    payloads = log.read_bytes().splitlines()
    events = list(map(plugin.memorax_decode, payloads))
    moments = {n: event for n, event in enumerate(events, 1) if isinstance(event, sdk.Moment)}
    failed, long, written, read, child, in_child = moments.values()
    assert all(model.was_told(f"ADVICE-{number}.") for number in moments)
    assert b'"glob"' not in b"".join(payloads[:-1])
    assert b"SOURCE" not in log.read_bytes()
    assert b"\\n2500\\n" not in log.read_bytes()
    assert (failed.run.output, failed.run.exit_code) == ("broken\n", 3)
    assert written.files == read.files == (notes,)
    assert in_child.run == sdk.ShellRun(command="true", exit_code=0)
    assert (failed.agent, in_child.agent, in_child.session) == ("", child.agent, failed.session)
    [turn] = events[-1].turns
    assert turn.steps == (failed.run, long.run, sdk.FileEdit(path=notes))
    export = tmp_path / "export.json"
    export.write_text(opencode.run(machine, ["export", failed.session]))
    [session] = plugin.memorax_sessions(export)
    assert [each.steps for each in plugin.memorax_history(session)] == [turn.steps]
