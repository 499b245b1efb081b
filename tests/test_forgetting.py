import json
import os
import time
from pathlib import Path

import pytest

from memorax.redaction.private import without_private
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo


@pytest.mark.slow
def test_f19_what_is_forgotten_stays_away_until_it_is_restored(memorax, tmp_path):
    other = Repo.create(tmp_path / "other").path
    memorax.add("of another project", other)
    sessions = [ClaudeSession(memorax) for _ in range(3)]
    for number, session in enumerate(sessions):
        for turn in "ab":
            memorax.relay("claude", session.write_turn(f"walrus {number}{turn}", "answer"))
    everything = memorax.texts()

    def left():
        for session in sessions:
            memorax.run("import", "--client", "claude", session.transcript)
        assert len(memorax.export()) == len(memorax.search("walrus"))
        return [text[7:9] for text in memorax.texts()]

    memorax.run("forget", memorax.export()[0]["id"])
    assert (
        "will hide 2 memories"
        in memorax.run("forget", "--session", sessions[1].id, status=1).stderr
    )
    memorax.run("forget", "--session", sessions[1].id, "--yes")
    assert left() == ["0b", "2a", "2b"]
    assert memorax.json("forget", "--scope", "--yes")["count"] == 3
    assert left() == []
    assert ClaudeSession(memorax).ask("what about walrus 2a?") == ""
    assert memorax.texts(other) == ["of another project"]

    memorax.run("restore", "--scope")
    assert memorax.texts() == everything


def test_restoring_a_superseded_memory_that_was_forgotten_does_not_make_it_current(memorax):
    old = memorax.add("old")
    memorax.add("new", supersedes=old)

    memorax.run("forget", old)
    memorax.run("restore", old)

    assert memorax.texts() == ["new"]


def test_erasing_takes_the_text_out_of_every_file_and_names_other_copies(fresh):
    fresh.import_lines({"text": f"an unrelated note, number {n}"} for n in range(100))
    said, asked = "The vault combination is quokka-marmalade", "what is the vault combination?"
    trae = {"session_id": "trae-1", "cwd": str(fresh.cwd)}
    fresh.relay("trae", {**trae, "hook_event_name": "UserPromptSubmit", "prompt": said})
    fresh.relay(
        "trae", {**trae, "hook_event_name": "Stop", "last_assistant_message": "Noted: quokka."}
    )
    memory = fresh.search("vault combination")[0]["id"]
    fresh.run("edit", memory, "I will keep quokka-marmalade in mind.")
    fresh.settle()
    reader = ClaudeSession(fresh)
    assert "quokka" in reader.ask(asked)
    reader.turn(asked, "It is quokka-marmalade.")
    fresh.settle()
    Path(fresh.home.inbox, "0-set-aside.failed").write_text(json.dumps({"prompt": said}))
    fresh.run("trace")
    assert "quokka" in fresh.everything_written()

    assert "add --yes" in fresh.run("forget", memory, "--erase", status=1).stderr
    shown = fresh.run("forget", memory, "--erase", "--yes").stdout

    assert "quokka" not in fresh.everything_written()
    assert "Erased 2 memories" in shown
    assert f"claude's own record of session {reader.id}" in shown
    fresh.run("restart")
    fresh.run("import", "--client", "claude", reader.transcript)
    assert len(fresh.texts()) == 100
    assert "no memory" in fresh.run("restore", memory, status=1).stderr


@pytest.mark.parametrize("selection", ["--session", "--scope"])
def test_erasing_a_session_or_scope_takes_prompts_that_were_never_answered(memorax, selection):
    session, secret = ClaudeSession(memorax), f"the contract of Globex{selection}"
    session.ask(secret)
    session.turn("question", "answer")
    assert secret in memorax.run("trace").stdout

    memorax.run("forget", selection, *[session.id] * (selection == "--session"), "--erase", "--yes")

    assert secret not in str(memorax.json("trace"))


@pytest.mark.slow
def test_an_erasure_that_was_cut_short_is_finished_at_the_next_start(fresh):
    memory = fresh.json("add", "The vault combination is quokka")["id"]
    scope = fresh.json("status")["scope"]["id"]
    fresh.kill()
    Path(fresh.home.erasing).write_text(json.dumps({"keys": [[scope, memory]]}))

    fresh.run("start")

    assert "quokka" not in fresh.everything_written()


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a <PRIVATE>b <private>c</private> d</private>e", "a e"),
        ("a <private>b\nc", "a"),
        ('a <private why="nda">b</private>', "a"),
        ("use `<private>` tags", "use `<private>` tags"),
        ("a </private> b", "a </private> b"),
        ("<private>b</private>", ""),
    ],
)
def test_private_text_is_taken_out(text, kept):
    assert without_private(text) == kept


@pytest.mark.slow
def test_private_text_and_the_users_own_patterns_reach_no_file(fresh):
    fresh.run("config", "set", "redaction.patterns", r"['ACME-\d{6}', '(\w+\s?)+@corp']")
    text = "the walrus <private>quokka</private> has the badge ACME-123456"
    fresh.hook(
        "trae",
        {
            "session_id": "s",
            "cwd": str(fresh.cwd),
            "hook_event_name": "UserPromptSubmit",
            "prompt": text,
        },
    )
    fresh.run("add", text)
    session = ClaudeSession(fresh)
    session.ask(text)
    session.turn(text, text)
    session.turn("<private>quokka</private>", "an answer to a wholly private prompt")
    fresh.import_lines([{"text": f"{text}!"}])

    assert len(fresh.texts()) == 3
    fresh.run("stop")
    written = fresh.everything_written()
    assert "has the badge [REDACTED:CUSTOM]" in written
    assert "quokka" not in written
    assert "ACME-123456" not in written


@pytest.mark.slow
def test_config_gets_sets_and_lists_and_refuses_what_is_invalid(fresh):
    fresh.run("config", "set", "trace.retention_days", "30")

    assert fresh.json("config", "get", "trace.retention_days") == 30
    assert fresh.json("config", "list")["recall.enabled"] is True
    saved = Path(fresh.home.config).read_text()
    assert "# recall at each prompt" in saved
    assert (
        "expected int"
        in fresh.run("config", "set", "trace.retention_days", "true", status=1).stderr
    )
    assert "regular" in fresh.run("config", "set", "redaction.patterns", "['(']", status=1).stderr
    assert "recall.enabled" in fresh.run("config", "get", "recall.on", status=2).stderr
    assert Path(fresh.home.config).read_text() == saved


def as_if_written_tomorrow(folder, since):
    """A manifest holds its time as a protobuf varint, which keeps its length."""

    def varint(number):
        return bytes(number >> shift & 127 | 128 * (shift < 28) for shift in range(0, 35, 7))

    now, day, patched = int(time.time()), 86_400, 0
    for path in filter(Path.is_file, folder.rglob("*")):
        content = before = path.read_bytes()
        for second in range(since, now + 1) if path.suffix == ".manifest" else ():
            content = content.replace(varint(second), varint(second + day))
        patched += content != before
        path.write_bytes(content)
        os.utime(path, (now + day, now + day))
    assert patched


@pytest.mark.slow
def test_t15_erasing_reaches_what_was_written_while_the_clock_was_ahead(fresh):
    since = int(time.time())
    erased = fresh.json("add", "The zebrafinch lives in the attic")["id"]
    fresh.add("The heron stays")
    fresh.settle()
    fresh.run("stop")
    as_if_written_tomorrow(Path(fresh.home.store), since)

    fresh.run("forget", erased, "--erase", "--yes")

    assert "zebrafinch" not in fresh.everything_written()
    fresh.run("restart")
    assert fresh.texts() == ["The heron stays"]
