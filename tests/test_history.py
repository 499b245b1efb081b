import os
import time

import pytest

from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually
from tests.support.repository import Repo


def past_session(product, cwd, *prompts):
    session = ClaudeSession(product, cwd)
    for prompt in prompts:
        session.write_turn(prompt, "answer")
    return session


@pytest.fixture
def other(tmp_path):
    return Repo.create(tmp_path / "other").path


@pytest.mark.slow
def test_each_past_session_goes_to_its_own_scope_and_a_damaged_one_stops_no_other(fresh, other):
    past_session(fresh, fresh.cwd, "one", "two")
    damaged = past_session(fresh, fresh.cwd).transcript
    damaged.write_bytes(b"\0\xff not a transcript\n")
    past_session(fresh, other, "three")

    first = fresh.run("import", "--client", "claude")

    assert str(damaged) in first.stderr
    assert fresh.texts() == ["one\n\nanswer", "two\n\nanswer"]
    assert fresh.texts(other) == ["three\n\nanswer"]
    again = fresh.json("import", "--client", "claude")
    assert (again["stored"], again["unchanged"]) == (0, 3)


@pytest.mark.slow
def test_an_import_that_was_killed_resumes(fresh):
    for number in range(60):
        past_session(fresh, fresh.cwd, f"question {number}")
    fresh.run("start")
    with fresh.spawn("import", "--client", "claude") as importing:
        eventually(lambda: fresh.call("list")["total"])
        importing.kill()
        fresh.kill()

    fresh.run("import", "--client", "claude")

    assert sorted(fresh.texts()) == sorted(f"question {n}\n\nanswer" for n in range(60))


@pytest.mark.slow
def test_setup_lists_past_projects_and_stores_nothing_of_one_left_out(fresh, other):
    for prompt in ("one", "two"):
        past_session(fresh, fresh.cwd, prompt)
    past_session(fresh, other, "under NDA")

    shown = fresh.run_typing(b"7\n2\ny\n", "setup")

    assert f"1. {fresh.cwd}: 2 sessions in Claude Code" in shown
    assert f"2. {other}: 1 session in Claude Code" in shown
    assert len(fresh.texts()) == 2
    assert "1 session left out" in fresh.run("import", "--client", "claude").stdout
    assert fresh.texts(other) == []


@pytest.mark.slow
def test_a_client_is_verified_only_by_a_hook_and_missed_sessions_are_noticed(fresh):
    def claude():
        status = fresh.json("status")
        [client] = [client for client in status["clients"] if client["id"] == "claude"]
        return client["verified"], "newer than its last hook" in str(status["findings"])

    past_session(fresh, fresh.cwd, "before setup")
    fresh.run("setup", "--yes", "--no-history")
    assert (claude(), fresh.texts()) == ((False, False), [])

    hooked = ClaudeSession(fresh)
    hooked.turn("question", "answer")
    fresh.settle()
    os.utime(hooked.transcript, (time.time() + 60,) * 2)
    assert claude() == (True, False)

    past_session(fresh, fresh.cwd, "no hook ran for this")
    assert claude() == (True, True)


@pytest.mark.slow
def test_f8_a_turn_at_the_end_of_a_huge_transcript_costs_no_more_reading(fresh):
    session = past_session(fresh, fresh.cwd, "early")
    fresh.run("import", "--client", "claude")
    session.append(session.line(type="progress", data="x" * 75_000) * 1000)
    session.turn("warm up", "answer")
    fresh.settle()
    [backend] = fresh.backends()
    before = backend.io_counters().read_chars

    session.turn("late", "answer")

    assert fresh.texts() == ["early\n\nanswer", "warm up\n\nanswer", "late\n\nanswer"]
    assert backend.io_counters().read_chars - before < 2_000_000


def test_projectless_folders_share_the_general_scope(memorax):
    def prompt(day):
        folder = memorax.user_home / f"Documents/Codex/2026-03-{day}/chat"
        folder.mkdir(parents=True)
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": day, "turn_id": "1"}
        payload |= {"cwd": str(folder), "transcript_path": None}
        return memorax.relay("codex", {**payload, "prompt": "what is my cat called?"})

    memorax.import_lines([{"scope": "general", "text": "My cat is called Biscuit"}], "--all")

    assert all("Biscuit" in str(prompt(day)) for day in ("01", "02"))
