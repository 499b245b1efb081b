import json
from datetime import UTC, datetime, timedelta

import pytest

from memorax import sdk
from memorax_copilot import capture, history


class Session:
    """Writes a record as Copilot does, one line a second."""

    def __init__(self, path):
        self.path, self.lines, self.interaction = path, 0, ""
        self.add("session.start", sessionId="s", context={"cwd": "/project"})

    @property
    def now(self):
        return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=self.lines)

    def add(self, kind, agent=None, **data):
        self.lines += 1
        ids = {"id": str(self.lines), "parentId": str(self.lines - 1), "agentId": agent}
        line = {"type": kind, "data": data, "timestamp": self.now.isoformat(), **ids}
        with self.path.open("a") as file:
            print(json.dumps(line), file=file)

    def ask(self, text, **data):
        self.interaction = text
        self.add("user.message", content=text, interactionId=text, **data)

    def step(self, *parts):
        self.add("assistant.turn_start", interactionId=self.interaction)
        for part in parts:
            self.add("assistant.message", **({"content": part} if isinstance(part, str) else part))
        self.add("assistant.turn_end")

    def stop(self):
        self.add("hook.start", hookType="agentStop")
        return sdk.TurnEnded(session="s", cwd=None, at=self.now, record=self.path)

    def turns(self):
        return [turn for turn in history.turns_in(self.path) if isinstance(turn, sdk.Turn)]

    def texts(self):
        return [(turn.user, turn.assistant) for turn in self.turns()]

    def damage(self, index):
        lines = self.path.read_text().splitlines()
        lines[index] = lines[index][:20]
        self.path.write_text("\n".join(lines) + "\n")


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path / "events.jsonl")


def call(name, **arguments):
    return {"toolRequests": [{"toolCallId": "c", "name": name, "arguments": arguments}]}


def test_a_stop_waits_for_the_record_to_reach_it(session):
    session.ask("First?")
    session.step("One.")
    before = session.path.read_text()
    session.ask("Second?")
    session.step("Two.")
    stop = session.stop()
    assert capture.materialize(stop).assistant == "Two."

    session.path.write_text(before)

    assert capture.materialize(stop) == sdk.NotYet()


def test_a_remark_in_a_part_of_its_own_is_no_answer(session):
    session.ask("Why?")
    session.step("I will look.", call("view", path="a.py"))
    session.step({"content": "Nearly there.", "phase": "commentary"}, "Because.")

    assert session.texts() == [("Why?", "Because.")]


def test_a_damaged_prompt_does_not_give_its_answer_to_the_turn_before(session):
    session.ask("First?")
    session.step("One.")
    session.ask("Second?")
    session.damage(-1)
    session.step("Two.")

    assert session.texts() == [("First?", "One.")]
    assert sdk.Skipped(sdk.SkipReason.DAMAGED) in history.turns_in(session.path)


def test_a_damaged_first_line_costs_no_turn_if_the_workspace_names_the_session(session):
    session.damage(0)
    assert isinstance(history.session_in(session.path), sdk.Damaged)

    session.path.with_name("workspace.yaml").write_text(f"id: s\ncwd: {session.path.parent}\n")

    found = history.session_in(session.path)
    assert (found.id, found.cwd) == ("s", session.path.parent)


def test_what_a_schedule_asks_is_no_turn_and_joins_none(session):
    session.ask("First?")
    session.step("One.")
    session.ask("Check the build.", source="schedule-1")
    session.step("It is green.")

    assert session.texts() == [("First?", "One.")]


def test_reads_hold_attachments_searches_and_what_a_subagent_read(session):
    session.ask("Why?", attachments=[{"type": "file", "path": "notes.md"}])
    session.step(call("grep", pattern="x", paths=["src"]))
    session.add("assistant.message", agent="a", **call("view", path="secret.txt"))

    assert session.turns()[0].reads == ("notes.md", "src", "secret.txt")


def test_text_that_a_hook_added_is_not_a_commands_output(session):
    session.ask("Build it.")
    session.step(call("bash", command="make"))
    text = "no rule\n<shellId: 0 completed with exit code 2>\n\nThis failed before."
    session.add("tool.execution_complete", toolCallId="c", result={"content": text})

    assert session.turns()[0].steps == (
        sdk.ShellRun(command="make", output="no rule", exit_code=2),
    )


def test_a_run_is_headless_until_the_system_prompt_changes(session):
    stops = []
    for system in ("You are running in non-interactive mode.", None, None, "You are interactive."):
        session.ask(f"Question {len(stops)}?")
        if system:
            session.add("system.message", content=system)
        session.step("Answer.")
        stops.append(session.stop())

    assert [turn.headless for turn in session.turns()] == [True, True, True, False]
    assert [capture.materialize(stop) for stop in stops] == session.turns()


def test_each_field_of_a_form_is_an_answer_of_its_own(session):
    session.ask("Set it up.")
    form = {"properties": {"tls": {"title": "Use TLS"}}}
    answers = {"tls": False, "zones": ["eu", "us"]}
    response = {"message": "How?", "content": answers, "requestedSchema": form}
    session.add("human_response.recorded", response=response)

    assert session.turns()[0].user.split("\n\n")[1:] == [
        "[Asked: How? Use TLS] no",
        "[Asked: How? zones] eu, us",
    ]
