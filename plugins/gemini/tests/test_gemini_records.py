"""What the samples do not show: older and damaged records, long sessions and odd prompts."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from memorax import sdk
from memorax_gemini import capture, history, payloads, plugin, prompts, records
from memorax_gemini.tool_calls import shell_run

SAMPLES = plugin.memorax_samples().folder
START = datetime(2026, 1, 1, tzinfo=UTC)
HEADER = {"sessionId": "s", "projectHash": hashlib.sha256(b"/code/shop").hexdigest()}
RECALLED = "&lt;memorax-recall&gt;\nQuotations from past sessions\nOld.\n&lt;/memorax-recall&gt;"


def user(text, **fields):
    return {"type": "user", "content": text, **fields}


def reply(text, *calls):
    return {"type": "gemini", "content": text, "model": "m", "toolCalls": list(calls)}


def call(name, output="", **args):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"name": name, "args": args, "status": "success", "result": result}


def stamped(messages):
    times = ((START + timedelta(seconds=n)).isoformat() for n in range(len(messages)))
    return [
        {"id": f"m{n}", "timestamp": at, **messages[n]} if "type" in messages[n] else messages[n]
        for n, at in enumerate(times)
    ]


def log(folder, *messages):
    lines = [HEADER, *(line for each in stamped(messages) for line in (each, {"$set": {}}))]
    path = folder / "session-1.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def older(folder, *messages):
    path = folder / "session-1.json"
    path.write_text(json.dumps({**HEADER, "messages": stamped(messages)}, indent=2))
    return path


def talk(count):
    return [each for n in range(count) for each in (user(f"Ask {n}"), reply(f"Answer {n}"))]


def pairs(record):
    return [(t.user, t.assistant) for t in history.turns(record) if isinstance(t, sdk.Turn)]


def hook(name, record, **fields):
    at = (START + timedelta(days=1)).isoformat()
    common = {"session_id": "s", "transcript_path": str(record), "timestamp": at}
    return payloads.decode(json.dumps({"hook_event_name": name, **common, **fields}).encode())


def last_turn(record):
    return capture.materialize(hook("AfterAgent", record))


def test_an_older_record_gives_its_turns_to_import_and_hook(tmp_path):
    edit = reply("Editing.", call("write_file", file_path="a.py"))
    record = older(tmp_path, user("/help"), user("Add a.py"), edit, reply("Added."))

    assert pairs(record) == [("Add a.py", "Added.")]
    assert last_turn(record).files == ("a.py",)


@pytest.mark.parametrize("write", [log, older])
def test_a_damaged_prompt_costs_only_its_turn(tmp_path, write):
    record = write(tmp_path, user("Interrupted"), *talk(2))
    record.write_text(record.read_text().replace('"Ask 0"', '"Ask'))

    assert [session.id for session in history.sessions(tmp_path, record)] == ["s"]
    assert pairs(record) == [("Interrupted", ""), ("Ask 1", "Answer 1")]
    assert sdk.Skipped(sdk.SkipReason.DAMAGED) in list(history.turns(record))


def test_an_older_record_that_was_cut_off_keeps_its_earlier_turns(tmp_path):
    record = older(tmp_path, *talk(2))
    record.write_text(record.read_text().partition("Answer 1")[0])

    assert pairs(record) == [("Ask 0", "Answer 0"), ("Ask 1", "")]


def test_history_lists_a_resumed_older_record_once_and_finds_its_folder(tmp_path):
    chats = tmp_path / "tmp/shop/chats"
    chats.mkdir(parents=True)
    (tmp_path / "projects.json").write_text('{"projects": {"/code/shop": "shop"}}')
    older(chats, *talk(1))
    newer = log(chats, *talk(2))
    (chats / "session-2.jsonl").write_text("{")

    session, damaged = history.sessions(tmp_path, None)

    assert (session.record, session.cwd) == (newer, Path("/code/shop"))
    assert isinstance(damaged, sdk.Damaged)
    assert not any(
        isinstance(each, sdk.PastSession)
        for each in history.sessions(tmp_path, SAMPLES / "tools-and-subagent/subagent.jsonl")
    )


def test_a_hook_reads_only_the_end_of_a_long_session(tmp_path, monkeypatch):
    record, read, backward = log(tmp_path, *talk(500)), [], records.backward
    monkeypatch.setattr(records, "backward", lambda p: (read.append(e) or e for e in backward(p)))

    assert last_turn(record).assistant == "Answer 499"
    assert len(read) < 50


def test_a_rewind_far_back_undoes_every_turn_since(tmp_path):
    record = log(tmp_path, *talk(50), {"$rewindTo": "m2"}, user("Again"), reply("Done."))

    assert last_turn(record).undoes == tuple(f"m{n}" for n in range(2, 100, 2))


def test_a_plan_may_be_approved_long_after_it_was_written(tmp_path):
    draft = reply("", call("write_file", file_path="/h/.gemini/tmp/p/plans/a.md", content="Plan"))
    approval = reply("", call("exit_plan_mode", "Plan approved.", plan_filename="a.md"))
    record = log(tmp_path, user("Plan it"), draft, *talk(40), user("Go"), approval, reply("Done."))

    assert last_turn(record).plans == ("Plan",)


def test_a_prompt_that_another_hook_blocked_does_not_take_the_next_turn(tmp_path):
    record = log(tmp_path, *talk(1))
    blocked = hook("BeforeAgent", record, prompt="Blocked", timestamp=START.isoformat())
    end = sdk.TurnEnded(session="s", cwd=None, record=record, clue=blocked.clue, abandoned=True)

    assert capture.materialize(end) == sdk.Skipped(sdk.SkipReason.NO_PROMPT)


def test_a_custom_command_is_stored_as_typed_each_time(tmp_path):
    first, second = (user(f"Review diff {n}", displayContent="/review") for n in (1, 2))

    record = log(tmp_path, first, reply("Good."), second, reply("Bad."))

    assert pairs(record) == [("/review", "Good."), ("/review", "Bad.")]


def test_attached_and_searched_files_count_as_read(tmp_path):
    prompt = user("See @a\n--- Content from referenced files ---\nContent from @a:\ntext")
    tools = reply("", call("grep_search", dir_path="b"), call("read_many_files", include=["c"]))

    assert last_turn(log(tmp_path, prompt, tools, reply("Seen."))).reads == ("a", "b", "c")


@pytest.mark.parametrize(
    "text",
    [
        f"Go on.<hook_context>{RECALLED}</hook_context>",
        "<hook_context>Another tool's.</hook_context>\n\nGo on.",
        f"Go on.<hook_context>{RECALLED[:60]}",
        f"{RECALLED} Go on.",
    ],
)
def test_recalled_text_is_never_the_users(text):
    assert prompts.words(text) == "Go on."


def test_recalled_text_that_the_model_repeats_is_left_out(tmp_path):
    record = log(tmp_path, user("What is <hook_context>?"), reply(f"I was told:\n{RECALLED}"))

    assert pairs(record) == [("What is <hook_context>?", "I was told:")]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("Output: Exit Code: 7\nProcess Group PGID: 1", ("Exit Code: 7", 0)),
        ("Command: x\nOutput: no\nError: (none)\nExit Code: 2\nSignal: (none)", ("no", 2)),
        ("Output: (empty)\nSignal: 9", None),
        ("Command was cancelled by user before it could complete.\nOutput: half", None),
        ("Command moved to background (PID: 1).", None),
    ],
)
def test_a_command_counts_if_it_ran_to_its_end(result, expected):
    run = shell_run("x", result)

    assert (run and (run.output, run.exit_code)) == expected


def test_only_a_real_compression_clears_the_context(tmp_path):
    notice = {"type": "info", "content": "Context compressed from 67% to 0%."}
    record = log(tmp_path, *talk(1))
    assert isinstance(hook("PreCompress", record, trigger="auto"), sdk.Skipped)
    assert isinstance(hook("PreCompress", record, trigger="manual"), sdk.ContextCleared)

    cleared = hook("PreCompress", log(tmp_path, notice, *talk(1)), trigger="auto")

    assert (type(cleared), cleared.at) == (sdk.ContextCleared, START)
