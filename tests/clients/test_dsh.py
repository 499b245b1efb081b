"""The real DSH with the MemoraX plugin inside. `dsh` and its Node must be on the PATH."""

import json
import shutil
from pathlib import Path

import pytest

from memorax import sdk
from memorax_dsh import plugin, transport
from tests.clients.drivers import dsh
from tests.clients.machine import Machine
from tests.clients.model.calls import NativeCall
from tests.clients.model.server import model_answering

QUESTION = "Which queue does the nightly export job publish to?"
ANSWER = "The nightly export job publishes to the queue called heron."
SETUP = ["memorax", "setup", "--yes", "--client", "dsh"]
TOOLS = ("search", "show", "save", "feedback", "forget")
SKILL = "Search, save and correct this project"


@pytest.fixture
def machine(model, tmp_path):
    machine = Machine(tmp_path / "home")
    machine.environment["MEMORAX_HOME"] = str(tmp_path / "it's #1 home")
    yield machine
    machine.run(["memorax", "stop"])


@pytest.fixture
def patch(machine):
    home = Path(machine.environment["HOME"], ".dsh")
    home.mkdir()
    return home / "cordis.patch.yml"


def ask(machine, prompt=QUESTION, answer=ANSWER):
    with model_answering(answer) as model:
        assert answer in dsh.ask(machine, model.url, prompt)
    return model


def ask_with_calls(machine, calls):
    with model_answering(ANSWER, after=calls) as model:
        # The request for a title must not use up a call.
        model.status_for = lambda request: 200 if "tools" in request else 400
        assert ANSWER in dsh.ask(machine, f"{model.url}/v1", QUESTION)
    return model


def stored(machine):
    machine.wait_until_stored()
    return [json.loads(line) for line in machine.run(["memorax", "export"]).splitlines()]


def test_a_turn_is_captured_once_and_recalled_in_the_next_session(machine):
    machine.run(SETUP)
    ask(machine)
    machine.wait_until_stored()

    model = ask(machine, "Remind me of the queue that the nightly export job publishes to.", "Ok.")

    assert model.was_told(ANSWER), machine.trace()
    first, second = captured = stored(machine)
    assert (first["user"], first["assistant"]) == (QUESTION, ANSWER)
    assert "heron" not in json.dumps(second)
    records = list(Path(machine.environment["HOME"]).glob(".dsh/sessions/*/*/*.zstd"))
    assert len(records) == 2
    for record in records:
        machine.run(["memorax", "import", "--client", "dsh", str(record)])
    assert stored(machine) == captured


def test_the_model_is_offered_the_tools_and_the_skill(machine):
    machine.run(SETUP)

    model = ask(machine)

    [request] = [request for request in model.requests if "tools" in request]
    offered = {tool["function"]["name"] for tool in request["tools"]}
    assert offered >= {f"mcp__memorax__{name}" for name in TOOLS}
    assert model.was_told(SKILL)


@pytest.mark.parametrize(
    "before", ["# mine\n[]\n", "---\n  - id: tool-web\n    disabled: !!js 1 > 0\n...\n"]
)
def test_dsh_loads_the_row_beside_the_users_own(machine, patch, before):
    patch.write_text(before)
    machine.run(SETUP)

    ask(machine)

    assert len(stored(machine)) == 1
    machine.run(["memorax", "uninstall", "--yes"])
    assert patch.read_text() == before


def test_a_row_of_the_users_switches_the_plugin_off(machine, patch):
    patch.write_text("- {id: memorax, disabled: true}\n")
    machine.run(SETUP)

    ask(machine)

    assert stored(machine) == []


@pytest.mark.parametrize("loss", ["home", "launcher", "sense"])
def test_dsh_answers_when_memorax_is_gone_or_broken(machine, loss):
    machine.run(SETUP)
    machine.run(["memorax", "stop"])
    home = Path(machine.environment["MEMORAX_HOME"])
    launcher = home / "hooks" / "memorax-hook"
    if loss == "home":
        shutil.rmtree(home)
    elif loss == "launcher":
        launcher.unlink()
    else:
        launcher.write_text("#!/bin/sh\necho '{\"messages\": 7}'\nexit 2\n")

    call = NativeCall("bash", {"command": "echo got-$((6 * 7))", "description": "Multiply"})
    assert ask_with_calls(machine, [call]).was_told("got-42")


def last_payload(tmp_path, player):
    machine = Machine(tmp_path)
    argv = ("sh", "-c", "cat > payload.json")
    module = transport.module(
        sdk.HookRuntime(
            argv=argv, shell_command="", marker="payload", folder=tmp_path, mcp_argv=(), skill={}
        )
    )
    module.apply()

    machine.run(["node", str(Path(__file__).parent / "dsh" / player), module.path.as_uri()])

    return (machine.project / "payload.json").read_bytes()


def test_a_turn_that_a_signal_cuts_short_is_delivered_with_the_users_answers(tmp_path):
    payload = last_payload(tmp_path, "cut_short.mjs")

    [turn] = plugin.memorax_decode(payload).turns
    assert turn.user == "Add a cache.\n\n[Asked: Which?] Redis"
    assert (turn.unfinished, turn.headless) == (True, True)
    assert b"SOURCE" not in payload


def test_a_payload_holds_one_turn_and_none_of_its_tool_traffic(tmp_path):
    payload = last_payload(tmp_path, "long_turn.mjs")

    [turn] = plugin.memorax_decode(payload).turns
    assert (turn.user, turn.assistant, turn.files) == ("Question 2", "Answer 2", ("a.py",))
    assert b"Question 1" not in payload
    assert len(payload) < 20_000


def test_commands_files_and_subagents_are_reported_and_the_reply_reaches_the_model(tmp_path):
    machine, hook, log = Machine(tmp_path), tmp_path / "hook", tmp_path / "payloads"
    reply = plugin.memorax_reply(sdk.Reply(context="ADVICE-%s.", notice=""))
    reply = reply.replace(json.loads(reply)["messages"][0]["id"], "%s")
    hook.write_text(
        f"payload=$(cat); printf '%s\\n' \"$payload\" >> '{log}'\n"
        f"printf '{reply}' $$ $(printf %s \"$payload\" | wc -c)\n"
    )
    argv = ("sh", str(hook))
    runtime = sdk.HookRuntime(
        argv=argv, shell_command="", marker="hook", folder=tmp_path, mcp_argv=(), skill={}
    )
    (module := transport.module(runtime)).apply()
    (tmp_path / ".dsh").mkdir()
    row = {"insert": [{"id": "memorax", "name": str(module.path)}]}
    (tmp_path / ".dsh/cordis.patch.yml").write_text(json.dumps([row]))

    def bash(command, **options):
        return NativeCall("bash", {"command": command, "description": "Run it", **options})

    calls = [
        bash("echo out; echo broken >&2; exit 3"),
        bash("seq 30000; exit 1"),
        bash("sleep 9", timeoutMs=100),
        NativeCall("glob", {"pattern": "*"}),
        NativeCall("write", {"file_path": "notes.md", "content": "SOURCE"}),
        NativeCall("read", {"file_path": "notes.md"}),
        NativeCall(
            "subagent", {"description": "Look", "prompt": "Look.", "run_in_background": False}
        ),
        bash("true"),
    ]

    model = ask_with_calls(machine, calls)

    events = {payload: plugin.memorax_decode(payload) for payload in log.read_bytes().splitlines()}
    moments = {raw: event for raw, event in events.items() if isinstance(event, sdk.Moment)}
    failed, long, written, read, child, in_child = moments.values()
    assert all(model.was_told(f"ADVICE-{len(payload)}.") for payload in moments)
    assert not any(b'"glob"' in payload for payload in events if b"post-execute" in payload)
    assert b"SOURCE" not in log.read_bytes()
    assert max(map(len, events)) < 40_000
    assert (failed.run.output, failed.run.exit_code) == ("out\nbroken\n", 3)
    assert written.files == read.files == ("notes.md",)
    assert in_child.run == sdk.ShellRun(command="true", exit_code=0)
    assert (failed.agent, in_child.agent, in_child.session) == ("", child.agent, failed.session)
    [[turn]] = [event.turns for event in events.values() if isinstance(event, sdk.TurnsDelivered)]
    assert turn.steps == (failed.run, long.run, sdk.FileEdit(path="notes.md"))
    assert (long.run.output.split()[-1], long.run.exit_code) == ("30000", 1)
    [record] = tmp_path.glob(f".dsh/sessions/*/{failed.session}/*.zstd")
    [session] = plugin.memorax_sessions(None, record)
    assert [each.steps for each in plugin.memorax_history(session)] == [turn.steps]
