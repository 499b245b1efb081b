import json
import os
import re
import time

import pytest

from memorax.plugins.discovery import discover
from memorax.settings.files import write_atomically
from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually

UUID = re.compile(rb"(?<![0-9a-f])[0-9a-f]{4}([0-9a-f]{4}(?:-[0-9a-f]{4}){3}-)")
# The contracts replay every sample through its plugin. By default, a third go through the backend.
SAMPLES = [
    pytest.param(
        adapter.client.id,
        folder,
        id=f"{adapter.client.id}-{folder.name}",
        marks=[pytest.mark.slow] if number % 3 or "failed" in folder.name else [],
    )
    for adapter in discover().adapters
    for number, folder in enumerate(sorted(adapter.samples().folder.glob("*/")))
]


def stored(memorax, cwd):
    """Give the active memories in the form of a sample's expectations."""
    memorax.settle()
    found = {"stored": [], "unfinished": [], "plans": []}
    for record in memorax.call("fetch", keys=memorax.call("catalog", cwd)["keys"])["records"]:
        turn = {"user": record["user"], "files": sorted(record["files"])}
        headless = record["notes"].get("headless", False)
        if record["status"] != "active" or record["kind"] == "lesson":
            continue
        if record["kind"] == "plan":
            found["plans"].append(record["text"])
        elif record["outcome"]:
            found["unfinished"].append(turn)
        else:
            found["stored"].append(turn | {"assistant": record["assistant"], "headless": headless})
    return found


def wanted(expected):
    def filled(turns, **defaults):
        return [defaults | turn | {"files": sorted(turn.get("files", []))} for turn in turns]

    return {
        "stored": filled(expected["stored"], headless=False),
        "unfinished": filled(expected.get("unfinished", [])),
        "plans": [plan.strip() for plan in expected.get("plans", [])],
    }


@pytest.mark.parametrize(("client", "folder"), SAMPLES)
def test_a_sample_is_stored_as_expected_by_hooks_and_import_adds_nothing(
    memorax, repo, client, folder, tmp_path
):
    def with_own_ids(text):
        # Samples may share a session id, and a session keeps its first scope.
        return UUID.sub(lambda found: salt + found[1], text)

    def localized(path):
        return with_own_ids(path.read_bytes()).replace(b"/home/dev", bytes(tmp_path))

    salt = os.urandom(2).hex().encode()

    expected = json.loads(localized(folder / "expected.json"))
    (tmp_path / "sample").mkdir()
    for path in folder.iterdir():
        (tmp_path / "sample" / with_own_ids(path.name.encode()).decode()).write_bytes(
            localized(path)
        )
    record = tmp_path / "sample" / expected["record"] if "record" in expected else None
    whole = record.read_bytes() if record else b""
    for number, payload in enumerate(localized(folder / "hooks.jsonl").splitlines()):
        if "record_lines" in expected:
            lines = whole.splitlines(keepends=True)[: expected["record_lines"][number]]
            write_atomically(record, b"".join(lines))
        memorax.relay(client, payload)
    if record:
        write_atomically(record, whole)

    assert stored(memorax, repo.path) == wanted(expected)
    if record:
        imported = memorax.json("import", "--client", client, record)
        assert (imported["stored"], imported["replaced"]) == (0, 0)


def test_a_turn_in_one_client_is_recalled_in_another_and_the_user_is_told(memorax):
    ClaudeSession(memorax).turn("Floats or Decimals for invoice totals?", "Decimal: floats drift.")
    memorax.settle()
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "codex-1", "turn_id": "1"}
    prompt |= {"cwd": str(memorax.cwd), "transcript_path": None}

    reply = memorax.hook("codex", {**prompt, "prompt": "which type do invoice totals use?"})

    assert "Decimal: floats drift." in reply["hookSpecificOutput"]["additionalContext"]
    assert reply["systemMessage"].startswith("MemoraX: recalled “Floats or Decimals")


@pytest.mark.parametrize("written", [0, 0.5], ids=["no answer yet", "half a line"])
def test_f9_an_answer_that_reaches_the_transcript_late_is_stored_once(memorax, written):
    session = ClaudeSession(memorax)
    session.turn("first question", "first answer")
    session.write_prompt("second question")
    line = session.answer_line("second answer")
    session.append(line[: int(len(line) * written)])

    session.fire("Stop", last_assistant_message="second answer")
    time.sleep(0.3)
    session.append(line[int(len(line) * written) :])

    both = ["first question\n\nfirst answer", "second question\n\nsecond answer"]
    assert memorax.texts() == both
    memorax.run("import", "--client", "claude", session.transcript)
    assert memorax.texts() == both


@pytest.mark.slow
def test_an_incomplete_record_blocks_no_other_and_the_trace_says_why_it_was_dropped(memorax):
    stuck = ClaudeSession(memorax)
    stuck.write_prompt("never answered")
    stuck.fire("Stop", last_assistant_message="never written")
    ClaudeSession(memorax).turn("another question", "another answer")

    eventually(lambda: memorax.call("list")["total"] == 1)
    assert memorax.call("counts")["inbox"] >= 1

    assert memorax.texts() == ["another question\n\nanother answer"]
    assert "never finished writing its record" in memorax.run("trace").stdout


def test_f10_a_turn_delivered_many_ways_is_one_memory(memorax):
    session = ClaudeSession(memorax)
    stop = session.write_turn("run the tests", "two fail")
    for payload in (stop, stop, session.payload("PreCompact"), session.payload("SessionEnd")):
        memorax.hook("claude", payload)
    memorax.run("import", "--client", "claude", session.transcript)
    session.turn("run the tests", "all pass")

    assert memorax.texts() == ["run the tests\n\ntwo fail", "run the tests\n\nall pass"]


def test_f11_recalled_text_is_not_stored_again(memorax):
    original = memorax.add("the staging queue is called heron")
    memorax.settle()
    session = ClaudeSession(memorax)
    block = session.ask("what is the staging queue called?")
    assert "heron" in block

    for number in range(20):
        stop = session.write_turn(f"{block}\nquestion {number}", f"answer {number}")
        memorax.relay("claude", stop)

    assert memorax.texts()[1:] == [f"question {n}\n\nanswer {n}" for n in range(20)]
    assert [result["id"] for result in memorax.search("heron")] == [original]


def test_a_turn_records_its_client_session_branch_and_commit(memorax, repo):
    repo.git("switch", "--create", "fix/rounding")
    repo.git("pack-refs", "--all")
    session = ClaudeSession(memorax)
    session.turn("question", "answer")

    [record] = memorax.export()

    assert record["session"] == session.id
    assert record["source"]["client"] == "claude"
    assert record["source"]["branch"] == "fix/rounding"
    assert record["source"]["commit"] == repo.git("rev-parse", "HEAD")


def test_the_trace_shows_what_was_injected(memorax):
    memory = memorax.add("Release builds need link-time optimisation switched off")
    memorax.settle()
    context = ClaudeSession(memorax).ask("do release builds use link-time optimisation?")

    event = [e for e in memorax.json("trace")["events"] if e["step"] == "recall"][-1]

    assert (event["outcome"], event["memories"], event["context"]) == (
        "injected",
        [memory],
        context,
    )


def test_with_hooks_as_the_record_an_answer_whose_prompt_was_missed_replaces_nothing(memorax):
    def fire(event, **fields):
        common = {"session_id": str(memorax.cwd), "cwd": str(memorax.cwd)}
        memorax.relay("trae", {"hook_event_name": event, **common, **fields})

    fire("UserPromptSubmit", prompt="question")
    fire("Stop", last_assistant_message="first")
    fire("Stop", last_assistant_message="revised", stop_hook_active=True)
    fire("Stop", last_assistant_message="to a prompt that never came")

    assert memorax.texts() == ["question\n\nfirst\n\nrevised"]
