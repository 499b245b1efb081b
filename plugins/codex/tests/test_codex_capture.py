import json
import uuid
from pathlib import Path

import pytest
import zstandard

from memorax import sdk
from memorax_codex import payloads, plugin

A, B, C, D = (str(uuid.UUID(int=number)) for number in (1, 2, 3, 4))
THREAD, SECOND, THIRD = (str(uuid.UUID(int=number)) for number in (11, 12, 13))
DAMAGED, ROLLED_BACK = sdk.Skipped(sdk.SkipReason.DAMAGED), sdk.Skipped(sdk.SkipReason.ROLLED_BACK)
REPLY = json.dumps({"answers": {"db": {"answers": ["Postgres"]}, "pw": {"answers": ["hunter2"]}}})


def line(kind, payload, at="2026-03-01T10:00:00Z"):
    return json.dumps({"timestamp": at, "type": kind, "payload": payload}) + "\n"


def meta(session="s", **fields):
    return line("session_meta", {"id": session, "cwd": "/project", **fields})


def event(kind, /, **fields):
    return line("event_msg", {"type": kind, **fields})


def item(turn, kind, text, **fields):
    content = [{"type": "text" if kind == "UserMessage" else "Text", "text": text}]
    return event("item_completed", turn_id=turn, item={"type": kind, "content": content, **fields})


def model(kind, **fields):
    return line("response_item", {"type": kind, **fields})


def started(turn, mode="default", trigger=None):
    fields = {"collaboration_mode_kind": mode, "turn_attribution": {"turn_trigger": trigger}}
    return event("task_started", turn_id=turn, **fields)


def asked(turn, prompt="question", **start):
    return started(turn, **start) + item(turn, "UserMessage", prompt)


def answered(turn, answer="answer", phase="final_answer"):
    return item(turn, "AgentMessage", answer, phase=phase)


def ended(turn):
    return event("task_complete", turn_id=turn)


def whole(turn, prompt="question", **start):
    return asked(turn, prompt, **start) + answered(turn) + ended(turn)


def planned(turn, plan, prompt="plan it"):
    proposal = event("item_completed", turn_id=turn, item={"type": "Plan", "text": plan})
    return asked(turn, prompt, mode="plan") + proposal + ended(turn)


def legacy(prompt, *answers):
    messages = (event("agent_message", message=answer) for answer in answers)
    return event("user_message", message=prompt) + "".join(messages)


def torn(text):
    return text[: len(text) // 2] + "\n"


def texts(turns):
    return [(turn.user, turn.assistant) for turn in turns if isinstance(turn, sdk.Turn)]


def decode(**fields):
    return payloads.decode(Path("/codex"), json.dumps({"session_id": "s", **fields}).encode())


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
    return lambda path=record: list(
        plugin.memorax_history(client, *plugin.memorax_sessions(client, path))
    )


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


def test_a_blocked_stop_gives_the_same_turn_with_both_answers(record, stop):
    record.write_text(meta() + asked(A) + answered(A))
    first = stop()
    record.write_text(record.read_text() + item(A, "HookPrompt", "go on") + answered(A, "better"))

    second = stop(answer="better")

    assert (second.id, second.user, second.assistant) == (first.id, "question", "answer\n\nbetter")


def test_only_the_turn_and_the_one_before_it_are_read(record, stop, monkeypatch):
    record.write_text(meta() + whole(B) * 100 + whole(A))
    read, lines_backward = [], sdk.lines_backward
    monkeypatch.setattr(
        sdk, "lines_backward", lambda path: (read.append(x) or x for x in lines_backward(path))
    )

    assert stop().id == A
    assert len(read) == 8


def test_an_edit_that_finishes_late_belongs_to_its_own_turn(record, stop):
    edit = {"type": "FileChange", "status": "completed", "changes": {"/project/a.py": {}}}
    late = event("item_completed", turn_id=A, item=edit)
    record.write_text(meta() + whole(A) + asked(B) + late + answered(B) + ended(B))

    assert (stop(A).files, stop(B).files) == (("/project/a.py",), ())


def test_rollbacks_count_only_standing_turns_with_a_prompt(record, stop, history):
    compaction = event("task_started", turn_id="compact") + ended("compact")
    back = event("thread_rolled_back", num_turns=1)
    record.write_text(meta() + whole(A) + whole(B) + whole(C) + compaction + back + back)

    assert stop(B) == stop(C) == ROLLED_BACK
    assert history() == [stop(A), *[ROLLED_BACK] * 3]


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
    record.write_text(meta("fork") + meta() + start + legacy("q", "a") + ended(turn))

    [copy] = history()

    assert (copy.id, copy.at.isoformat()) == (turn, "2026-12-25T11:45:20.043000+00:00")


def test_history_gives_a_turn_that_is_still_running_as_unfinished(record, history):
    record.write_text(meta() + whole(A) + asked(B) + answered(B, "a remark", None) + '{"time')

    assert [(t.assistant, t.unfinished) for t in history()] == [("answer", False), ("", True)]


def test_history_is_the_same_with_bom_crlf_and_blank_lines(record, history):
    record.write_text(meta() + whole(A))
    [clean] = history()
    record.write_text(meta() + "\n" + whole(A), "utf-8-sig", newline="\r\n")

    assert history() == [clean]


def test_a_damaged_line_is_counted_and_does_not_stop_capture(record, stop, history):
    record.write_text(meta() + asked(A) + answered(A)[:-30] + "\n" + answered(A) + ended(A))

    assert history() == [stop(), DAMAGED]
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


def test_a_turn_that_no_hook_ended_leaves_its_words_and_files(client, record):
    edit = {"type": "FileChange", "status": "completed", "changes": {"/project/a.py": {}}}
    work = event("item_completed", turn_id=A, item=edit) + answered(A, "a remark", None)
    record.write_text(meta() + asked(A) + work)
    interrupt = decode(hook_event_name="Interrupt", turn_id=A, transcript_path=str(record))

    turn = plugin.memorax_materialize(client, interrupt)

    assert (turn.user, turn.assistant, turn.files) == ("question", "", ("/project/a.py",))
    assert turn.unfinished


def test_an_interrupted_follow_up_leaves_the_first_answer(record, history):
    hook = model("message", role="user", content=[{"text": '<hook_prompt id="1">go</hook_prompt>'}])
    rest = event("agent_message", message="linting") + event("turn_aborted", turn_id=A)
    record.write_text(meta() + started(A) + legacy("q", "a") + hook + rest)

    assert texts(history()) == [("q", "a")]


def test_an_answer_in_parts_keeps_them_all(record, stop):
    part = answered(A, "first", "partial_answer") + model("function_call", call_id="1")
    record.write_text(meta() + asked(A) + part + answered(A))

    assert stop().assistant == "first\n\nanswer"


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("# Files mentioned by the user:\n\n## a.py\n\n## My request:\nfix it\n", "fix it"),
        ("# Selection\n## My request for Codex:\nquoted\n## My request for Codex:\nwhy?", "why?"),
        ("# Notes\n## My request:\nas typed", "# Notes\n## My request:\nas typed"),
        ("what is <heartbeat>?", "what is <heartbeat>?"),
        ("<codex_delegation><input>a &lt; b</input></codex_delegation>", "a < b"),
        (
            '<send_user_message_question_reply>\n[{"question": "Tabs?", "answer": "No"}]\n'
            "</send_user_message_question_reply>",
            "[Asked: Tabs?] No",
        ),
    ],
)
def test_capture_and_recall_take_only_the_users_words(record, stop, prompt, words):
    record.write_text(meta() + whole(A, prompt))

    assert stop().user == words
    assert decode(hook_event_name="UserPromptSubmit", prompt=prompt).prompt == words


@pytest.mark.parametrize(
    "beat",
    [
        whole(A, "<heartbeat><automation_id>a</automation_id></heartbeat>"),
        whole(A, "look again", trigger="automation_heartbeat_scheduled"),
    ],
)
def test_a_heartbeat_is_not_a_missed_turn(record, stop, history, beat):
    record.write_text(meta() + beat)

    assert history() == [stop()] == [sdk.Skipped(sdk.SkipReason.IRRELEVANT)]


def test_an_editors_header_without_a_request_is_no_word_of_the_users(record, stop):
    record.write_text(meta() + whole(A, "# Context from my IDE setup:\n\n## Active file: a.py\n"))

    assert stop() == sdk.Skipped(sdk.SkipReason.NO_PROMPT)


def test_what_is_typed_during_a_heartbeat_is_the_users(record, stop):
    beat = asked(A, "look again", trigger="automation_heartbeat_scheduled")
    record.write_text(meta() + beat + item(A, "UserMessage", "stop that") + answered(A))

    assert stop().user == "stop that"


def test_tool_output_that_looks_like_the_users_words_is_not(record, stop):
    outputs = "<codex_delegation><input>x</input></codex_delegation>", REPLY
    tools = (model("function_call_output", call_id="1", output=output) for output in outputs)
    call = model("function_call", call_id="1", name="shell")
    record.write_text(meta() + asked(A) + call + "".join(tools) + answered(A))

    assert stop().user == "question"


def test_a_secret_answer_is_left_out(record, stop):
    questions = [
        {"id": "db", "question": "Which?"},
        {"id": "pw", "question": "Key?", "isSecret": True},
    ]
    arguments = json.dumps({"questions": questions})
    call = model("function_call", call_id="1", name="request_user_input", arguments=arguments)
    output = model("function_call_output", call_id="1", output=REPLY)
    record.write_text(meta() + asked(A) + call + output + answered(A))

    assert stop().user == "question\n\n[Asked: Which?] Postgres"


def test_answers_are_kept_when_only_codexs_note_of_them_is(record, stop):
    questions = [{"question": "Which?\nPostgres: solid", "answer": "Postgres"}]
    note = line("retained_context", {"type": "verified_answer", "questions": questions})
    record.write_text(meta() + asked(A) + note + answered(A))

    assert stop().user == "question\n\n[Asked: Which?] Postgres"


def test_every_turn_of_a_goal_has_its_objective(record, stop):
    goal = event("thread_goal_updated", goal={"objective": "be fast"})
    steps = (started(turn, trigger="goal") + answered(turn) + ended(turn) for turn in (A, D))
    record.write_text(meta() + goal + next(steps) + whole(B) + whole(C) + next(steps))

    assert [stop(turn).user for turn in (A, C, D)] == ["be fast", "question", "be fast"]


@pytest.mark.parametrize(
    ("verdict", "answer"),
    [
        (
            {"overall_explanation": "Racy.", "findings": [{"title": "Lock", "body": "it"}]},
            "Racy.\n\nLock\nit",
        ),
        (None, ""),
    ],
)
def test_an_older_review_is_one_turn(record, history, verdict, answer):
    begin = event("entered_review_mode", user_facing_hint="current changes")
    end = event("exited_review_mode", review_output=verdict)
    record.write_text(meta() + begin + legacy("Codex's prompt") * 2 + end + legacy("q", "a"))

    assert texts(history()) == [("/review current changes", answer), ("q", "a")]


def test_a_plan_is_the_answer_until_it_is_approved(record, stop):
    record.write_text(meta() + planned(A, "the plan") + whole(B, "why so?", mode="plan"))
    undecided = stop(A, None)
    record.write_text(record.read_text() + whole(C, "Implement the plan."))

    approved, own = stop(C)

    assert (undecided.assistant, undecided.plans) == ("the plan", ())
    assert (approved.id, approved.assistant, approved.plans) == (A, "", ("the plan",))
    assert (approved.unfinished, own.plans) == (False, ())


def test_a_replaced_plan_is_neither_decision_nor_answer(record, stop, history):
    plans = planned(A, "use cron") + planned(B, "use a queue", "no timers")
    record.write_text(meta() + plans + whole(C, "Implement the plan."))

    first, second, _ = history()

    assert stop(B, None) == (first, second)
    assert (first.plans, second.plans) == ((), ("use a queue",))
    assert "cron" not in first.assistant
    assert not first.unfinished
    assert second.user == "[Refused the plan] no timers"


def test_a_plan_that_the_user_left_behind_is_not_approved_later(record, history):
    record.write_text(meta() + planned(A, "p") + whole(B) + whole(C, "Implement the plan."))

    assert [turn.plans for turn in history()] == [(), (), ()]


@pytest.mark.parametrize(
    ("words", "approves"),
    [
        ("please implement this plan", True),
        ("Implement the plan, but use a lock instead of a queue.", True),
        ("Implement the plan. No new dependencies. Is that clear?", True),
        ("Implement this plan instead: keep cron", False),
        ("Implement this plan: keep cron", False),
        ("Implement this plan\n\n1. Keep cron", False),
        ("Implement the plan I wrote", False),
        ("Implement the plan? No way", False),
        ("Implement the plan now, really?", False),
        ("Implement the plan... no, keep cron", False),
    ],
)
def test_typed_words_approve_only_if_they_ask_for_that_plan(record, history, words, approves):
    record.write_text(meta() + planned(A, "p") + whole(B, words))

    assert [turn.plans for turn in history()] == [("p",) if approves else (), ()]


def test_rewinding_the_approval_puts_the_plan_back_on_offer(record, stop):
    back = event("thread_rolled_back", num_turns=1)
    record.write_text(meta() + planned(A, "p") + whole(B, "Implement the plan.") + back + whole(C))

    proposal, own = stop(C)

    assert (proposal.assistant, proposal.plans, own.undoes) == ("p", (), (B,))


@pytest.mark.parametrize(
    "opening",
    ["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below to do it.\n"],
)
def test_a_prompt_that_quotes_a_plan_approves_that_text(record, history, opening):
    quoting = (whole(turn, f"{opening}\n{plan}") for turn, plan in [(B, "mine"), (C, "edited")])
    record.write_text(meta() + planned(A, "mine") + "".join(quoting))

    assert [(turn.user, turn.plans) for turn in history()] == [
        ("plan it", ("mine",)),
        ("Implement the plan.", ("mine",)),
        ("Implement the plan.", ("edited",)),
    ]


def test_the_next_turn_undoes_all_that_was_rolled_back_since_the_last(record, stop, history):
    back = event("thread_rolled_back", num_turns=1)
    record.write_text(meta() + whole(A) + whole(B) + back + whole(C) + back + whole(D))

    assert stop(D).undoes == (B, C)
    assert history() == [stop(A), ROLLED_BACK, ROLLED_BACK, stop(D)]


@pytest.mark.parametrize(
    ("base", "undone"),
    [((SECOND, 9), (B,)), ((SECOND, 5), (B, C)), ((THREAD, 5), (B, C)), (None, (A, B, C))],
)
def test_a_thread_rewound_twice_is_one_session(client, record, stop, history, base, undone):
    def write(name, base, turns):
        position = base and {"thread_id": base[0], "end_ordinal_exclusive": base[1]}
        lines = enumerate(
            (meta(history_base=position) + turns).splitlines(), base[1] if base else 0
        )
        path = record.with_name(f"rollout-2026-03-01T10-00-00-{name}.jsonl")
        path.write_text(
            "".join(json.dumps(json.loads(x) | {"ordinal": n}) + "\n" for n, x in lines)
        )
        return path

    first = write(THREAD, None, whole(A) + whole(B))
    write(f"{THREAD}_{SECOND}", (THREAD, 5), whole(C))
    last = write(f"{THREAD}_{THIRD}", base, whole(D))

    turns = [turn for turn in history(first) if turn != ROLLED_BACK]

    assert [session.record for session in plugin.memorax_sessions(client, None)] == [last]
    assert [turn.id for turn in turns] == [id_ for id_ in (A, B, C, D) if id_ not in undone]
    assert tuple(id_ for turn in turns for id_ in turn.undoes) == undone
    assert stop(D, transcript_path=str(last)) == turns[-1]


@pytest.mark.parametrize(
    ("source", "trigger", "headless"),
    [("exec", None, True), ("exec", "user", False), ("cli", "exec", True), ("cli", None, False)],
)
def test_each_turn_is_headless_by_how_it_was_run(record, stop, source, trigger, headless):
    record.write_text(meta(source=source) + whole(A, trigger=trigger))

    assert stop().headless is headless


def test_a_copy_of_claudes_turn_has_neither_tools_nor_notices(record, history):
    tool = "Looking.\n\n[external_agent_tool_call: Bash]\nls\n[/external_agent_tool_call]"
    copied = [
        legacy("<ide_opened_file>a.py</ide_opened_file>\n\nwhy?", tool, "Because."),
        legacy("<task-notification>done</task-notification>", "Noted."),
        legacy("cut short", "Sure.", tool),
        legacy(
            "<command-name>/fix</command-name><command-args>it</command-args>",
            "Fixed.",
            "<EXTERNAL SESSION IMPORTED>",
        ),
    ]
    named = ((f"external-import-turn-{number}", turn) for number, turn in enumerate(copied))
    record.write_text(
        meta() + "".join(started(n) + turn + ended(n) for n, turn in named) + whole(A)
    )

    turns = [turn for turn in history() if isinstance(turn, sdk.Turn)]

    assert texts(turns) == [("why?", "Because."), ("/fix it", "Fixed."), ("question", "answer")]
    assert [turn.copied for turn in turns] == [True, True, False]


def test_without_turn_bounds_a_remark_before_a_tool_is_no_answer(record, history):
    context = event("user_message", message="<environment_context>", kind="environment_context")
    report = json.dumps({"output": "Success. Updated the following files:\nM a.py\n"})
    patch = model("custom_tool_call", call_id="1") + model(
        "custom_tool_call_output", call_id="1", output=report
    )
    record.write_text(meta() + context + legacy("fix", "Patching.") + patch + legacy("q", "a"))

    cut, done = history()

    assert (cut.user, cut.unfinished, cut.files) == ("fix", True, ("a.py",))
    assert (done.assistant, done.unfinished) == ("a", False)


def test_without_turn_ids_damage_and_forks_change_no_other_turn(record, history):
    first, second, third = legacy("q1", "a1"), legacy("q2", "a2"), legacy("q3", "a3")
    record.write_text(meta() + first + second + third)
    one, _, three = history()
    lost = torn(legacy("q2")) + event("agent_message", message="a2")

    record.write_text(meta("fork") + meta() + first + lost + third)

    assert history() == [one, three, DAMAGED]


def test_a_legacy_turn_keeps_its_id_and_answer_through_damage(record, history):
    remark, answer = legacy("q", "a remark"), torn(event("agent_message", message="a"))
    end = event("task_complete", turn_id=A, last_agent_message="a")
    record.write_text(
        meta() + started(A) + remark + answer + end + torn(started(B)) + legacy("q", "b") + ended(B)
    )

    assert [(turn.id, turn.assistant) for turn in history()[:2]] == [(A, "a"), (B, "b")]


def test_the_earliest_format_is_read_from_its_bare_messages(client, record, history):
    context = "<environment_context>\n  <cwd>/project</cwd>\n</environment_context>"
    said = [("user", context), ("user", "q"), ("assistant", "a")]
    lines = [{"id": "s", "timestamp": "2025-08-20T10:00:00Z"}, {"record_type": "state"}]
    lines += [{"type": "message", "role": role, "content": [{"text": text}]} for role, text in said]
    record.write_text("".join(json.dumps(each) + "\n" for each in lines))

    [session], [turn] = plugin.memorax_sessions(client, None), history()

    assert session.cwd.as_posix() == "/project"
    assert (turn.user, turn.assistant, turn.at.year) == ("q", "a", 2025)


def test_a_session_names_its_repository_and_version(client, record):
    record.write_text(meta(git={"repository_url": "git@host:a/b.git"}, cli_version="0.63.0"))

    [session] = plugin.memorax_sessions(client, None)

    assert (session.remote, session.version) == ("git@host:a/b.git", "0.63.0")


def test_a_compressed_transcript_is_captured_and_listed_once(client, record, stop, history):
    archive = record.with_name(f"{record.name}.zst")
    archive.write_bytes(b"".join(zstandard.compress(part.encode()) for part in (meta(), whole(A))))
    assert history(archive) == [stop()]
    assert stop().assistant == "answer"

    record.write_text(meta() + whole(A) + whole(B))

    assert [session.record for session in plugin.memorax_sessions(client, None)] == [record]


def test_a_truncated_archive_keeps_what_can_be_read(record, history):
    packer = zstandard.ZstdCompressor().compressobj()
    kept = packer.compress((meta() + whole(A)).encode())
    kept += packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
    lost = packer.compress(whole(B).encode()) + packer.flush()
    (archive := record.with_name("a.jsonl.zst")).write_bytes(kept + lost[:-5])

    turn, rest = history(archive)

    assert (turn.id, turn.assistant, rest) == (A, "answer", DAMAGED)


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
