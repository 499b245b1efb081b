"""Commands and edits: as the steps of a turn, and as the moments that hooks report."""

import json

import pytest

from memorax import sdk
from memorax_codex import plugin

IRRELEVANT = sdk.Skipped(sdk.SkipReason.IRRELEVANT)
FAILED = sdk.ShellRun(command="make all", output="no rule\n", exit_code=2)
REPORT = (
    "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\nM a.c\n"
)
SCRIPT = 'text(await tools.exec_command({cmd: "make all"}))'
BARE_SCRIPT = 'const r = await tools.exec_command({"cmd": "make all"});\ntext(r.output);'
OLD_RESULT = json.dumps({"output": "no rule\n", "metadata": {"exit_code": 2}})


def line(kind, /, **payload):
    return (
        json.dumps({"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload}) + "\n"
    )


def item(**fields):
    return line("event_msg", type="item_completed", turn_id="t", item=fields)


def ran(call="c", command="make all", **fields):
    common = {"command": ["/bin/bash", "-lc", command], "exit_code": 2}
    common |= {"aggregated_output": "no rule\n", "cwd": "file:///my%20project"}
    return item(type="CommandExecution", id=call, **common | fields)


def called(tool, call="c", **arguments):
    fields = {"name": tool, "call_id": call, "arguments": json.dumps(arguments)}
    return line("response_item", type="function_call", **fields)


def scripted(source, call="c"):
    return line("response_item", type="custom_tool_call", name="exec", call_id=call, input=source)


def returned(output, call="c"):
    return line("response_item", type="function_call_output", call_id=call, output=output)


def printed(text, call="c", seconds=0.5):
    parts = [f"Script completed\nWall time {seconds} seconds\nOutput:\n", text]
    return returned([{"type": "input_text", "text": part} for part in parts], call)


def result(exit_code=2, output="no rule\n"):
    return json.dumps({"chunk_id": "a1", "exit_code": exit_code, "output": output})


def chunk(state, output="no rule\n"):
    frame = f"Chunk ID: a1\nWall time: 0.2 seconds\nProcess {state}\nOriginal token count: 1"
    return f"{frame}\nOutput:\n{output}"


@pytest.fixture
def record(tmp_path):
    return tmp_path / "rollout.jsonl"


@pytest.fixture
def steps_of(client, record):
    def steps_of(work, afterwards=""):
        record.write_text(
            line("session_meta", id="s", cwd="/project")
            + line("event_msg", type="task_started", turn_id="t")
            + line("event_msg", type="user_message", message="build it")
            + work
            + line("event_msg", type="agent_message", message="built")
            + line("event_msg", type="task_complete", turn_id="t")
            + afterwards
        )
        [past] = plugin.memorax_history(client, *plugin.memorax_sessions(client, record))
        ending = sdk.TurnEnded(
            session="s", cwd=None, turn="t", record=record, clue=sdk.digest("built")
        )
        assert plugin.memorax_materialize(client, ending) == past
        return past.steps

    return steps_of


@pytest.fixture
def hook(client, record):
    def hook(event="PostToolUse", **fields):
        payload = {"session_id": "s", "cwd": "/project", "transcript_path": str(record)}
        payload |= {"tool_name": "Bash", "tool_use_id": "exec-1", "tool_response": "rule\n"}
        payload |= {"hook_event_name": event, "tool_input": {"command": "make all"}}
        return plugin.memorax_decode(client, json.dumps(payload | fields).encode())

    return hook


RECORDED = {
    "item": ran(),
    "powershell": ran(command="x").replace(
        '"/bin/bash", "-lc", "x"', r'"C:\\pwsh.exe", "-NoProfile", "-Command", "make all"'
    ),
    "event": line(
        "event_msg",
        type="exec_command_end",
        command=["make", "all"],
        stderr="no rule\n",
        exit_code=2,
    ),
    "shell": called("shell", command=["bash", "-lc", "make all"]) + returned(OLD_RESULT),
    "local shell": line(
        "response_item", type="local_shell_call", call_id="c", action={"command": ["make", "all"]}
    )
    + returned(OLD_RESULT),
    "shell_command": called("shell_command", command="make all")
    + returned("Exit code: 2\nWall time: 1 seconds\nTotal output lines: 9\nOutput:\nno rule\n"),
    "cut output": called("exec_command", cmd="make all")
    + returned(
        chunk(
            "exited with code 2",
            "Warning: truncated output (original token count: 9)\n"
            "Total output lines: 9\n\nno rule\n",
        )
    ),
    "polled": called("exec_command", cmd="make all")
    + returned(chunk("running with session ID 7", "no "))
    + called("write_stdin", "d", session_id=7)
    + returned(chunk("exited with code 2", "rule\n"), "d"),
    "script": scripted(SCRIPT) + printed(result()),
    "call and item": called("exec_command", cmd="make all")
    + ran()
    + returned(chunk("exited with code 2", "cut")),
    "script and item": scripted(BARE_SCRIPT) + ran("exec-1") + printed("no rule\n"),
    "script and late item": scripted(BARE_SCRIPT) + printed("no rule\n") + ran("exec-1"),
}
UNENDED = {
    "declined": ran(status="declined", exit_code=-1),
    "killed": ran(exit_code=-1),
    "ctrl-c": ran(exit_code=130),
    "the user's own": ran(source="user_shell"),
    "rejected": called("shell", command=["make"]) + returned("exec command rejected by user"),
    "aborted": scripted(BARE_SCRIPT) + returned("aborted by user after 1.9s"),
    "running": called("exec_command", cmd="make") + returned(chunk("running with session ID 7")),
    "running in a script": scripted(BARE_SCRIPT) + printed("so far", seconds=10.2),
    "timed out": called("shell_command", command="make all")
    + ran(exit_code=124)
    + returned("Exit code: 124\nWall time: 9 seconds\nOutput:\ncommand timed out after 9 ms\n"),
    "two in a script": scripted(f"{SCRIPT};{SCRIPT}") + printed(result()),
    "failed patch": called("shell", command=["apply_patch", "*** x"]) + returned(OLD_RESULT),
    "odd arguments": called("exec_command", cmd=["make"]) + returned(OLD_RESULT),
    "another tool": called("deploy", command="make all") + returned(OLD_RESULT),
}


@pytest.mark.parametrize("form", RECORDED)
def test_a_command_is_one_step_however_it_was_recorded(steps_of, form):
    assert steps_of(RECORDED[form]) == (FAILED,)


@pytest.mark.parametrize("form", UNENDED)
def test_only_a_command_of_the_agent_that_ran_to_its_end_is_a_step(steps_of, form):
    assert steps_of(UNENDED[form]) == ()


def test_a_command_that_outlives_its_turn_is_no_step(steps_of):
    assert steps_of("", afterwards=ran()) == ()


def test_a_script_that_prints_only_the_output_leaves_the_exit_code_open(steps_of):
    [run] = steps_of(scripted(BARE_SCRIPT) + printed("no rule\n"))

    assert run == sdk.ShellRun(command="make all", output="no rule\n")


def test_a_command_that_the_sandbox_stopped_stands_beside_its_retry(steps_of):
    stopped = scripted(SCRIPT) + printed(result())
    retry = scripted("await retry()", "d") + ran("exec-1", exit_code=0) + printed("", "d")

    assert [run.exit_code for run in steps_of(stopped + retry)] == [2, 0]


@pytest.mark.parametrize("event", ["", item(type="FileChange", changes={"a.c": {}}, success=True)])
def test_an_edit_stands_once_between_its_commands(steps_of, event):
    edit = called("apply_patch", "p") + event + returned(REPORT, "p")

    assert steps_of(ran() + edit + ran("d")) == (FAILED, sdk.FileEdit(path="a.c"), FAILED)


def test_a_commands_hook_takes_the_exit_code_and_whole_output_from_the_record(hook, record):
    record.write_text(ran("exec-1") + ran("exec-10", exit_code=0) + ran("exec-1")[:-40])

    moment = hook(agent_id="child")

    assert (moment.run, moment.hook, moment.agent) == (FAILED, "PostToolUse", "child")


def test_the_exit_code_is_found_behind_a_long_output(hook, record):
    record.write_text(ran("exec-1", aggregated_output="x\n" * 500_000))

    assert hook().run.exit_code == 2


@pytest.mark.parametrize(
    "text", [None, ran("exec-2"), ran("exec-1") + "{}\n" * 1_500_000], ids=[*"abc"]
)
def test_without_an_event_near_the_end_the_exit_code_is_open(hook, record, text):
    if text:
        record.write_text(text)

    assert hook().run == sdk.ShellRun(command="make all", output="rule\n")


@pytest.mark.parametrize(("exit_code", "files"), [(0, ("/my project/a.c",)), (1, ())])
def test_a_command_names_the_files_that_it_read(hook, record, exit_code, files):
    actions = [{"type": "read", "path": "a.c"}, {"type": "search", "path": "src"}]
    record.write_text(ran("exec-1", parsed_cmd=actions, exit_code=exit_code))

    assert tuple(path.replace("\\", "/") for path in hook().files) == files


def test_a_killed_command_and_another_tool_are_no_moment(hook, record):
    record.write_text(ran("exec-1", exit_code=-1))

    assert hook() == hook(tool_name="view_image", tool_use_id="other") == IRRELEVANT


def test_a_patch_names_its_files(hook):
    patch = "*** Update File: a b.c\r\n*** Move to: c.c\n+*** Add File: no\n*** Add File: /d.c\n"

    assert hook(tool_name="apply_patch", tool_input={"command": patch}).files == (
        "a b.c",
        "c.c",
        "/d.c",
    )


@pytest.mark.parametrize(
    ("event", "fields", "kind"),
    [
        ("SessionStart", {}, sdk.SessionStarted),
        ("SessionStart", {"source": "compact"}, sdk.ContextCleared),
        ("SubagentStart", {"agent_id": "child"}, sdk.SubagentStarted),
        ("PostToolUse", {}, sdk.CommandRan),
    ],
)
def test_a_reply_carries_the_name_of_its_hook_and_decides_nothing(hook, event, fields, kind):
    decoded = hook(event, **fields)

    reply = plugin.memorax_reply(sdk.Reply(context="text", notice="", hook=decoded.hook))

    assert type(decoded) is kind
    assert json.loads(reply) == {
        "hookSpecificOutput": {"hookEventName": event, "additionalContext": "text"}
    }


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "PostToolUse"])
def test_codexs_memory_writer_is_skipped_but_not_a_project_of_that_name(hook, tmp_path, event):
    (tmp_path / "other-home").mkdir()
    (tmp_path / "other-home/hooks.json").touch()

    def at(folder):
        return hook(event, cwd=str(tmp_path / folder), transcript_path=None)

    assert at(".codex/memories") == at("other-home/memories/skills") == IRRELEVANT
    assert at("code/memories").session == "s"
