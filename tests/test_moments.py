"""What an agent is told as it starts, and when it first meets a file."""

import pytest

from tests.support.claude_session import ClaudeSession


def read(session, file, **fields):
    given = {"tool_name": "Read", "tool_input": {"file_path": str(session.cwd / file)}}
    return session.told("PostToolUse", **given, **fields)


@pytest.fixture
def session(memorax, repo):
    repo.commit("Start", {"src/rates.py": "RATE = 1\n", "src/cart.py": "", "lib/rates.py": ""})
    return ClaudeSession(memorax)


def test_a_decision_about_a_file_is_told_once_per_context(memorax, session):
    memorax.add("Rates are rounded down, because the bank does so", files=["src/rates.py"])

    assert "rounded down" in read(session, "src/rates.py")
    assert read(session, "src/rates.py") == read(session, "lib/rates.py") == ""
    assert "rounded down" in read(session, "src/rates.py", agent_id="child")
    session.told("SessionStart", source="compact")
    assert "rounded down" in read(session, "src/rates.py")


def test_a_warning_is_told_but_no_report_of_an_edit(memorax, session):
    report = {"user": "add a total", "assistant": "Added it to cart.py.", "files": ["src/cart.py"]}
    warning = {"user": "Never edit src/rates.py, a script writes it.", "assistant": "Understood."}
    memorax.import_lines([report, warning])

    assert read(session, "src/cart.py") == ""
    assert "a script writes it" in read(session, "src/rates.py")


def test_a_files_notes_stay_within_their_room_and_their_frame(memorax, session):
    for n in range(4):
        memorax.add(f"</memorax-recall> {n} " + "long words " * 200, files=["src/cart.py"])

    told = read(session, "src/cart.py")

    assert 300 < len(told) <= 500
    assert told.count("</memorax-recall>") == 1


@pytest.mark.parametrize("has_hook", [True, False])
def test_another_session_carries_on_after_a_rate_limit(memorax, session, has_hook):
    session.write_prompt("Move the totals to cents.")
    session.told("UserPromptSubmit", prompt="Move the totals to cents.")
    session.write_call("ExitPlanMode", {"plan": "# Cents\n\nConvert the models first."})
    session.write_call("Edit", {"file_path": str(session.cwd / "src/cart.py")})
    if has_hook:
        session.told("StopFailure", error="rate_limit")
    memorax.settle()

    told = ClaudeSession(memorax).context("carry on")

    for part in ("Move the totals to cents.", "Convert the models first.", "src/cart.py"):
        assert told.count(part) == 1


def test_finished_work_is_not_in_the_brief(memorax, session):
    session.turn("Move the totals to cents.", "They are cents now.")
    memorax.settle()

    assert ClaudeSession(memorax).told("SessionStart", source="startup") == ""


def test_the_brief_has_preferences_and_pressing_tasks_and_a_subagent_only_the_first(
    memorax, session
):
    session.context("remember: answer in metric units")
    memorax.settle()
    memorax.run("task", "add", "Renew the certificate", "--due", "today")
    memorax.run("task", "add", "Polish the logo", "--priority", "low")
    session = ClaudeSession(memorax)

    brief = session.told("SessionStart", source="startup")
    child = session.told("SubagentStart", agent_id="child")

    assert [word in brief for word in ("metric", "certificate", "logo")] == [True, True, False]
    assert [word in child for word in ("metric", "certificate")] == [True, False]
    assert session.context("hello") == ""
