import json
import uuid

import pytest

from memorax import sdk
from memorax_codex import plugin

A, B, C = (str(uuid.UUID(int=number)) for number in (1, 2, 3))


def line(kind, payload, at="2026-03-01T10:00:00Z"):
    return json.dumps({"timestamp": at, "type": kind, "payload": payload}) + "\n"


def meta(session="s", **fields):
    return line("session_meta", {"id": session, "cwd": "/project", **fields})


def event(kind, **fields):
    return line("event_msg", {"type": kind, **fields})


def item(turn, kind, text, **fields):
    content = [{"type": "text" if kind == "UserMessage" else "Text", "text": text}]
    return event("item_completed", turn_id=turn, item={"type": kind, "content": content, **fields})


def asked(turn, prompt="question"):
    return event("task_started", turn_id=turn) + item(turn, "UserMessage", prompt)


def answered(turn, answer="answer", phase="final_answer"):
    return item(turn, "AgentMessage", answer, phase=phase)


def ended(turn):
    return event("task_complete", turn_id=turn)


def whole(turn):
    return asked(turn) + answered(turn) + ended(turn)


def decode(**fields):
    return plugin.memorax_decode(json.dumps({"session_id": "s", **fields}).encode())


@pytest.fixture
def record(client):
    (folder := client.config_home / "sessions/2026/03/01").mkdir(parents=True)
    return folder / "rollout-2.jsonl"


@pytest.fixture
def stop(client, record):
    def stop(turn=A, answer="answer", **fields):
        payload = {"transcript_path": str(record), "last_assistant_message": answer, **fields}
        ending = decode(hook_event_name="Stop", turn_id=turn, **payload)
        return plugin.memorax_materialize(client, ending)

    return stop


@pytest.fixture
def history(client, record):
    return lambda: list(plugin.memorax_history(*plugin.memorax_sessions(client, record)))


@pytest.mark.parametrize(
    ("source", "kind"), [("compact", sdk.ContextCleared), ("resume", sdk.SessionStarted)]
)
def test_a_start_after_compaction_clears_the_context(source, kind):
    assert type(decode(hook_event_name="SessionStart", source=source)) is kind


def test_the_prompt_of_a_subagent_is_not_the_users():
    skipped = decode(hook_event_name="UserPromptSubmit", prompt="scan", agent_id="child")

    assert skipped == sdk.Skipped(sdk.SkipReason.SUBAGENT)


def test_an_ephemeral_session_has_no_record(stop):
    assert stop(transcript_path=None) == sdk.Skipped(sdk.SkipReason.NO_RECORD)


def test_a_record_cut_anywhere_before_the_answer_is_complete_is_waited_for(record, stop):
    text = meta() + whole(B) + asked(A) + answered(A, "a remark", None) + answered(A).rstrip()
    assert stop() == sdk.NotYet()

    for length in range(len(text) - 1, -1, -13):
        record.write_text(text[:length])
        assert stop() == sdk.NotYet()

    record.write_text(text + "\n" + ended(A)[:-20])
    assert stop().assistant == "answer"


@pytest.mark.parametrize("told", ["something else", None])
def test_once_the_turn_has_ended_the_record_overrules_the_hook(record, stop, told):
    record.write_text(meta() + whole(A))

    assert stop(answer=told).assistant == "answer"


def test_a_blocked_stop_gives_the_same_turn_with_the_later_answer(record, stop):
    record.write_text(meta() + asked(A) + answered(A))
    first = stop()
    record.write_text(record.read_text() + item(A, "HookPrompt", "go on") + answered(A, "better"))

    second = stop(answer="better")

    assert (second.id, second.user, second.assistant) == (first.id, "question", "better")


def test_nothing_before_the_turn_is_read(record, stop, monkeypatch):
    record.write_text(meta() + whole(B) * 100 + whole(A))
    read, lines_backward = [], sdk.lines_backward
    monkeypatch.setattr(
        sdk, "lines_backward", lambda path: (read.append(x) or x for x in lines_backward(path))
    )

    assert stop().id == A
    assert len(read) == 4


def test_an_edit_that_finishes_late_belongs_to_its_own_turn(record, stop):
    edit = {"type": "FileChange", "status": "completed", "changes": {"/project/a.py": {}}}
    late = event("item_completed", turn_id=A, item=edit)
    record.write_text(meta() + whole(A) + asked(B) + late + answered(B) + ended(B))

    assert (stop(A).files, stop(B).files) == (("/project/a.py",), ())


def test_rollbacks_count_only_standing_turns_with_a_prompt(record, stop, history):
    compaction = event("task_started", turn_id="compact") + ended("compact")
    back = event("thread_rolled_back", num_turns=1)
    record.write_text(meta() + whole(A) + whole(B) + whole(C) + compaction + back + back)

    assert stop(B) == stop(C) == sdk.Skipped(sdk.SkipReason.ROLLED_BACK)
    assert history() == [stop(A)]


def test_another_sessions_record_proves_nothing(record, stop):
    record.write_text(meta("other") + meta("s") + whole(A))

    assert stop() == sdk.Skipped(sdk.SkipReason.AMBIGUOUS)


@pytest.mark.parametrize("mark", [{"thread_source": "subagent"}, {"source": {"subagent": "x"}}])
def test_a_subagents_record_gives_nothing(client, record, stop, mark):
    record.write_text(meta(**mark) + whole(A))

    assert stop() == sdk.Skipped(sdk.SkipReason.SUBAGENT)
    assert list(plugin.memorax_sessions(client, None)) == []


def test_counted_turn_ids_differ_between_sessions(record, stop):
    record.write_text(meta() + whole("1"))
    first = stop("1")
    record.write_text(meta("other") + whole("1"))

    assert stop("1", session_id="other").id != first.id


def test_a_forks_copy_keeps_id_and_date(record, history):
    turn = "01a2ad05-10ab-78c2-aeac-82926c76abb6"
    start = event("task_started", turn_id=turn, started_at=1798199120)
    legacy = event("user_message", message="q") + event("agent_message", message="a")
    record.write_text(meta("fork") + meta() + start + legacy + ended(turn))

    [copy] = history()

    assert (copy.id, copy.at.isoformat()) == (turn, "2026-12-25T11:45:20.043000+00:00")


def test_history_leaves_out_a_turn_that_is_still_running(record, history):
    record.write_text(meta() + whole(A) + asked(B) + answered(B, "a remark", None) + '{"time')

    assert [turn.id for turn in history()] == [A]


def test_history_is_the_same_with_bom_crlf_and_blank_lines(record, history):
    record.write_text(meta() + whole(A))
    [clean] = history()
    record.write_text(meta() + "\n" + whole(A), "utf-8-sig", newline="\r\n")

    assert history() == [clean]


def test_a_damaged_line_is_named_by_number_and_does_not_stop_capture(record, stop, history):
    record.write_text(meta() + asked(A) + answered(A)[:-30] + "\n" + answered(A) + ended(A))

    with pytest.raises(sdk.Unreadable, match="line 4"):
        history()
    assert stop().assistant == "answer"


def test_archived_sessions_are_captured_and_listed(client, record, stop):
    (archive := client.config_home / "archived_sessions").mkdir()
    (archive / record.name).write_text(meta() + whole(A))
    record.with_name("rollout-1.jsonl").write_text("[]\n")
    record.with_name("rollout-3.jsonl").write_text(meta("later"))

    damaged, *sessions = plugin.memorax_sessions(client, None)

    assert stop().id == A
    assert isinstance(damaged, sdk.Damaged)
    assert [session.id for session in sessions] == ["s", "later"]


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize(
    ("folder", "projectless"),
    [
        ("Documents/Codex/2026-03-01/chat", True),
        ("Documents/Codex/2026-02-30/chat", False),
        ("Documents/Codex/20260301/chat", False),
        ("Documents/Codex/2026-03-01", False),
        ("Documents/Codex/2026-03-01/chat/src", False),
        ("work/Documents/Codex/2026-03-01/chat", False),
    ],
)
def test_only_the_desktop_apps_task_folders_are_projectless(tmp_path, folder, projectless):
    general = sdk.Workspace(folder=tmp_path / folder, projectless=True)

    assert plugin.memorax_recognize_scope(tmp_path / folder) == (general if projectless else None)
