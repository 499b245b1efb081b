"""What the samples do not show: late, torn and rare transcripts, and what reading them costs."""

import json
import uuid

import pytest

from memorax import sdk
from memorax_claude import plugin

HUMAN = {"kind": "human"}


def user(prompt_id, content, **fields):
    return {
        "promptId": prompt_id,
        "type": "user",
        "message": {"role": "user", "content": content},
        "uuid": str(uuid.uuid4()),
        "timestamp": "2026-03-01T09:00:00.000Z",
        "cwd": "/home/dev/project",
        "sessionId": "s1",
        **fields,
    }


def prompt(prompt_id, content):
    return user(prompt_id, content, turnPromptId=prompt_id, origin=HUMAN, promptSource="typed")


def report(prompt_id, call_id):
    content = f"<task-notification>\n<tool-use-id>{call_id}</tool-use-id>\n</task-notification>"
    return user(prompt_id, content, turnPromptId=prompt_id, origin={"kind": "task-notification"})


def text(words):
    return {"type": "text", "text": words}


def response(block, **fields):
    message = {"id": "m1", "content": [block], "stop_reason": "end_turn", **fields}
    return {"message": message, "type": "assistant"}


def answer(words, **fields):
    return response(text(words), **{"id": words, **fields})


def call(call_id, name="Agent", **arguments):
    block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    return response(block, id=call_id, stop_reason="tool_use")


def result(prompt_id, call_id, content="done", is_error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": content}
    return user(prompt_id, [block | {"is_error": is_error}], **fields)


def refusal(call_id, reason):
    wording = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"
    return result("a", call_id, wording + reason, is_error=True)


def old(content, **fields):
    """A record of a version that writes neither an origin nor a prompt id."""
    return user(None, content, **fields)


def old_answer(words):
    return answer(words, stop_reason=None)


def hooks_ran(*errors):
    return {"type": "system", "subtype": "stop_hook_summary", "hookErrors": errors}


def chain(parent, *records):
    """Give each record the one before it as its parent, and a uuid if it has none."""
    linked = []
    for record in records:
        linked.append({"parentUuid": parent, **record})
        parent = linked[-1].setdefault("uuid", str(uuid.uuid4()))
    return linked


CUT_OFF = answer("Part", stop_reason="max_tokens"), user("a", "Go on.", isMeta=True)
IRRELEVANT = sdk.Skipped(sdk.SkipReason.IRRELEVANT)


class Transcript:
    def __init__(self, path):
        self.path = path

    def add(self, *records):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            for record in records:
                file.write(record if isinstance(record, str) else json.dumps(record) + "\n")

    def submit(self, words):
        """Give the event of a version whose hooks carry no prompt id."""
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": words}
        payload["transcript_path"] = str(self.path)
        return plugin.memorax_decode(json.dumps(payload).encode())

    def stop(self, prompt_id, last_message=None, submitted=None):
        payload = {
            "hook_event_name": "Stop",
            "session_id": "s1",
            "transcript_path": str(self.path),
            "prompt_id": prompt_id,
            "last_assistant_message": last_message,
        }
        event = plugin.memorax_decode(json.dumps(payload).encode())
        return plugin.memorax_materialize(event, submitted)

    def sessions(self):
        [client] = plugin.memorax_clients()
        return list(plugin.memorax_sessions(client, self.path))

    def history(self):
        [session] = self.sessions()
        return list(plugin.memorax_history(session))


@pytest.fixture
def transcript(tmp_path):
    return Transcript(tmp_path / "s1.jsonl")


def test_a_turn_waits_until_its_last_block_is_on_disk(transcript):
    records = prompt("b", "Why?"), answer("One.", id="m2"), answer("Two.", id="m2")
    content = "".join(json.dumps(record) + "\n" for record in records)
    assert transcript.stop("b", "Two.") == sdk.NotYet()
    transcript.add(prompt("a", "Earlier?"), answer("Two."), hooks_ran())

    for character in content.removesuffix("\n"):
        assert transcript.stop("b", "Two.") == sdk.NotYet()
        transcript.add(character)

    assert transcript.stop("b", "Two.").assistant == "One.\n\nTwo."


def test_a_second_stop_waits_for_the_second_answer(transcript):
    transcript.add(prompt("a", "Why?"), answer("Draft."))
    first = transcript.stop("a", "Draft.")
    transcript.add(user("a", "Say more.", isMeta=True), hooks_ran("Say more."))
    assert transcript.stop("a", "Final.") == sdk.NotYet()

    transcript.add(answer("Final."))

    second = transcript.stop("a", "Final.")
    assert (first.assistant, second.assistant) == ("Draft.", "Draft.\n\nFinal.")
    assert second.id == first.id


@pytest.mark.parametrize("ending", [hooks_ran(), prompt("b", "Next?")])
def test_a_finished_record_overrules_the_text_in_the_hook(transcript, ending):
    transcript.add(prompt("a", "Why?"), answer("Recorded."), ending)

    assert transcript.stop("a", "Something else.").assistant == "Recorded."


@pytest.mark.parametrize(
    "records",
    [
        [],
        [answer("Part", id="m1"), user("a", "Esc", interruptedMessageId="m1")],
        [old_answer("Part"), old("[Request interrupted by user]")],
        [old_answer("Part") | {"isAbortedMidStream": True}],
        [
            old_answer("Part"),
            answer("API Error", model="<synthetic>") | {"isApiErrorMessage": True},
        ],
        [answer("No response requested.", model="<synthetic>")],
        [answer("Part", stop_reason="max_tokens"), user("a", "Go on.", isMeta=True), call("t")],
        [*CUT_OFF],
        [*CUT_OFF, answer("API Error", model="<synthetic>") | {"isApiErrorMessage": True}],
        [*CUT_OFF, old_answer("More"), user("a", "[Request interrupted by user]")],
        [answer("Part", stop_reason="refusal")],
        [old_answer("Let me see.")],
        [answer("A subagent's.") | {"isSidechain": True}],
        [user("x", "Scheduled.", isMeta=True), answer("Not ours.")],
    ],
)
def test_an_unfinished_turn_keeps_the_request_and_the_files_but_no_text(transcript, records):
    edit = call("e", "Edit", file_path="/a"), result("a", "e")
    transcript.add(prompt("a", "Why?"), *edit, *records, prompt("b", "Next?"), answer("Fine."))

    *_, turn, following = transcript.history()

    assert (turn.user, turn.assistant, turn.files, turn.unfinished) == ("Why?", "", ("/a",), True)
    assert (transcript.stop("a"), following.assistant) == (turn, "Fine.")


def test_an_answer_stands_though_its_follow_up_is_interrupted(transcript):
    transcript.add(old("Why?"), old_answer("Because."), old("Stop hook feedback:\nLint."))
    transcript.add(old_answer("Linti"), old("[Request interrupted by user]"))

    [turn] = transcript.history()

    assert (turn.user, turn.assistant, turn.unfinished) == ("Why?", "Because.", False)


def test_hooks_without_ids_find_their_turn_by_its_prompt(transcript):
    transcript.add(old("Earlier?"), old_answer("Earlier."), old("Why?"), old_answer("Let me see."))
    submitted = transcript.submit("Why?")
    assert transcript.stop(None, submitted=submitted) == sdk.NotYet()

    transcript.add(call("t"), result(None, "t"), old_answer("Because."), hooks_ran())
    transcript.add(old("Later?"), old_answer("Later."))

    assert transcript.stop(None, submitted=submitted) == transcript.history()[1]
    assert transcript.history()[1].assistant == "Because."
    assert transcript.stop(None) == sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)


def test_what_follows_a_teammates_message_continues_the_turn(transcript):
    message = '<teammate-message teammate_id="a">Found it.</teammate-message>'
    transcript.add(old("Audit."), old_answer("Started."), old(message), old_answer("One leak."))

    [turn] = transcript.history()

    assert (turn.user, turn.assistant) == ("Audit.", "Started.\n\nOne leak.")


def test_only_the_approved_form_of_a_plan_is_kept(transcript):
    transcript.add(
        prompt("a", "Plan it."),
        *(call("1", "ExitPlanMode", plan="Use cron."), refusal("1", "No cron here.")),
        call("2", "ExitPlanMode", plan="Use a timer."),
        result("a", "2", toolUseResult={"plan": "Use a systemd timer."}),
        answer("Done."),
    )

    [turn] = transcript.history()

    assert turn.plans == ("Use a systemd timer.",)
    assert turn.user == "Plan it.\n\n[Refused the plan] No cron here."


def test_a_plan_that_opens_a_session_is_no_word_of_the_users(transcript):
    note = "If you need specific details from before exiting plan mode, see /a.jsonl"
    opening = "Implement the following plan:"
    transcript.add(
        old(f"{opening}\n\n# Timer\n\n\n{note}\n\nUser feedback on this plan: Be quick.")
    )

    [turn] = transcript.history()

    assert (turn.user, turn.plans) == (f"{opening}\n\nBe quick.", ("# Timer",))


def test_the_wording_of_a_refusal_counts_only_where_the_user_refused(transcript):
    transcript.add(
        prompt("a", "Go."),
        *(call("1", "Bash"), result("a", "1", "grep: the user said:\nno", is_error=True)),
        *(call("2", "AskUserQuestion"), refusal("2", "The user wants to clarify this.")),
        *(call("3", "AskUserQuestion"), result("a", "3", 'Answers: "Which?"="Both". Go on.')),
        answer("Done."),
    )

    assert transcript.stop("a", "Done.").user == "Go.\n\n[Asked: Which?] Both"


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<system-reminder>a</system-reminder><ide_selection>b</ide_selection>\nWhy?", "Why?"),
        ("Why?\n<system-reminder>a</system-reminder>\n", "Why?"),
        ("Why? <system-reminder>a</system-reminder>", "Why?"),
        ("Implement the following plan: cache it", None),
        ("Why is <system-reminder>a</system-reminder> shown?", None),
        ("<ide_selection> is never closed", None),
    ],
)
def test_context_is_dropped_only_around_the_typed_words(transcript, sent, typed):
    transcript.add(old(sent), old_answer("Yes."))

    assert transcript.history()[0].user == (typed or sent)


def test_a_rewind_undoes_every_turn_after_its_point(transcript):
    transcript.add(prompt("a", "One?"), answer("One.") | {"uuid": "point"})
    transcript.add(prompt("b", "Two?") | {"parentUuid": "point"}, answer("Two.") | {"uuid": "two"})
    transcript.add(prompt("c", "Three?") | {"parentUuid": "two"}, answer("Three."))
    transcript.add(prompt("d", "Other?") | {"parentUuid": "point"}, answer("Other."))

    first, *rewound, last = transcript.history()

    assert (first.id, last.undoes) == ("a", ("b", "c"))
    assert rewound == [sdk.Skipped(sdk.SkipReason.ROLLED_BACK)] * 2
    assert transcript.stop("d", "Other.") == last


def test_a_session_that_opens_with_a_shell_command_is_not_retried(transcript):
    output = user("a", "<bash-stdout>ok</bash-stdout>", turnPromptId="a", turnOrigin="human")
    transcript.add(output, answer("It printed ok."))

    assert transcript.stop("a", "It printed ok.") == IRRELEVANT


def test_a_forks_copies_stay_apart_though_they_share_a_prompt_id(transcript):
    output = user("x", "<bash-stdout>ok</bash-stdout>", turnPromptId="x", turnOrigin="human")
    transcript.add(prompt("a", "Why?") | {"promptId": "b"}, answer("Because."))
    transcript.add(output | {"promptId": "b"}, answer("It printed ok."))
    assert transcript.stop("b", "New.") == sdk.NotYet()

    transcript.add(prompt("b", "And now?"), answer("New."))

    aside, *turns = transcript.history()
    assert aside == IRRELEVANT
    assert [(turn.id, turn.assistant) for turn in turns] == [("a", "Because."), ("b", "New.")]


def test_every_stop_of_a_turn_with_background_tasks_gives_all_of_it(transcript):
    transcript.add(
        *(prompt("a", "Audit."), call("t1"), call("t2"), answer("Started.")),
        *(report("r1", "t1"), call("t3"), answer("First.")),
        *(prompt("b", "About t2 and t3?"), call("t4"), answer("Aside.")),
        *(report("r2", "t2"), call("e", "Write", file_path="/x"), result("r2", "e")),
        *(answer("Second."), report("r3", "t4"), answer("Aside done.")),
        *(report("r4", "t3"), answer("Third.")),
    )

    audit, aside = transcript.history()

    assert (audit.assistant, audit.files) == ("Started.\n\nFirst.\n\nSecond.\n\nThird.", ("/x",))
    assert aside.assistant == "Aside.\n\nAside done."
    assert [transcript.stop(turn) for turn in ("a", "r1", "r2", "r4")] == [audit] * 4
    assert [transcript.stop(turn) for turn in ("b", "r3")] == [aside] * 2


@pytest.mark.parametrize(
    "opener", [report("r", "t9"), user("r", "So far: an audit.", isCompactSummary=True)]
)
def test_a_stray_report_or_a_summary_with_a_new_id_continues_the_latest_turn(transcript, opener):
    transcript.add(prompt("z", "Hello."), answer("Hi."), prompt("a", "Audit."), answer("Done."))
    transcript.add(opener, call("p", "ExitPlanMode", plan="Lock it."), result("r", "p"))
    transcript.add(answer("Found one."))

    _, turn = transcript.history()

    assert (turn.assistant, turn.plans) == ("Done.\n\nFound one.", ("Lock it.",))
    assert transcript.stop("r", "Found one.") == transcript.stop("a", "Done.") == turn


@pytest.mark.parametrize("before", [[], [prompt("a", "Watch it."), answer("I will.")]])
@pytest.mark.parametrize("mark", [{"turnPromptId": "s"}, {}])
def test_a_schedule_and_the_report_of_its_task_are_nobodys_turn(transcript, before, mark):
    transcript.add(*before, user("s", "Look.", isMeta=True, **mark), call("t"), answer("Looking."))
    transcript.add(report("r", "t"), answer("All quiet."))

    assert transcript.stop("s", "Looking.") == transcript.stop("r", "All quiet.") == IRRELEVANT
    assert transcript.history()[:2] == [IRRELEVANT] * 2


@pytest.mark.parametrize("proof", [hooks_ran(), {"type": "system", "subtype": "turn_duration"}])
def test_where_stop_reasons_are_written_an_answer_without_one_needs_proof(transcript, proof):
    transcript.add(prompt("a", "Why?"), old_answer("Because."))
    announced = transcript.stop("a", "Because.")
    assert transcript.history()[0].unfinished

    transcript.add(proof)

    assert announced.assistant == "Because."
    assert transcript.history() == [announced]


@pytest.mark.parametrize(
    "between",
    [
        [old("Caveat", isMeta=True), old("<command-name>/model</command-name>")],
        [old("<bash-input>ls</bash-input>"), old("<bash-stdout>a</bash-stdout>")],
        [
            *(old("<bash-input>ls</bash-input>"), answer("One file."), hooks_ran()),
            {"attachment": {"type": "date"}, "type": "attachment"},
        ],
    ],
)
def test_a_rewind_is_seen_through_the_commands_after_it(transcript, between):
    transcript.add(*chain(None, prompt("a", "One?"), answer("One.") | {"uuid": "point"}))
    transcript.add(*chain("point", prompt("b", "Two?"), answer("Two.")))
    transcript.add(*chain("point", *between, prompt("c", "Other?"), answer("Other.")))

    *_, rewound, last = transcript.history()

    assert (rewound, last.undoes) == (sdk.Skipped(sdk.SkipReason.ROLLED_BACK), ("b",))
    assert transcript.stop("c", "Other.") == last


def test_a_turn_that_another_terminal_goes_on_from_was_not_rewound(transcript):
    transcript.add(*chain(None, prompt("a", "One?"), answer("One.") | {"uuid": "point"}))
    transcript.add(*chain("point", prompt("b", "Left?"), answer("Left.") | {"uuid": "left"}))
    transcript.add(*chain("point", prompt("c", "Right?"), answer("Right.")))
    transcript.add(*chain("left", prompt("d", "More?"), answer("More.")))

    turns = transcript.history()

    assert [(turn.id, turn.undoes) for turn in turns] == [(name, ()) for name in "abcd"]
    assert [transcript.stop(name) for name in "abcd"] == turns


@pytest.mark.parametrize("is_written_first", [True, False])
def test_hooks_without_ids_tell_repeats_of_a_prompt_apart(transcript, is_written_first):
    prompts = []
    for end in old_answer("One."), old("[Request interrupted by user]"), old_answer("Three."):
        if is_written_first:
            transcript.add(old("continue"))
        prompts.append(transcript.submit("continue"))
        transcript.add(*([end] if is_written_first else [old("continue"), end]))
    transcript.add(hooks_ran())

    assert len({each.turn for each in prompts}) == 3
    assert [transcript.stop(None, submitted=each) for each in prompts] == transcript.history()


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (prompt("a", [text("Why?"), {"type": "later", "id": 7, "text": None}]), "Why?"),
        (prompt("a", "Why?") | {"origin": {"kind": "later"}}, "Why?"),
        (prompt("a", [{"type": "image", "source": {}}]), "[Image]"),
        (user("a", [text("<ide_selection>x</ide_selection>"), {"type": "image"}]), "[Image]"),
        (user("a", "Implement the following plan: # Timer"), "Implement the following plan:"),
    ],
)
def test_an_unusual_prompt_keeps_its_answer(transcript, record, words):
    transcript.add(record, answer("Because."))

    [turn] = transcript.history()

    assert (turn.user, turn.assistant) == (words, "Because.")
    assert transcript.stop("a", "Because.") == turn


@pytest.mark.parametrize(
    "words",
    [
        "[Request interrupted by user]",
        "<task-notification>\n<tool-use-id>t1</tool-use-id>",
        "<command-message>x</command-message>\n<command-name>/x</command-name>",
        '{"type":"api-request","origin":{"kind":"human"}}',
    ],
)
def test_markers_that_a_person_types_are_their_words(transcript, words):
    transcript.add(prompt("a", words), answer("Yes."))

    assert transcript.stop("a", "Yes.").user == words


def test_a_skill_without_arguments_is_its_name(transcript):
    typed = "<command-message>ship</command-message>\n<command-name>/ship</command-name>"
    transcript.add(user("a", typed, turnOrigin="sdk"), answer("Shipped."))

    assert transcript.stop("a", "Shipped.").user == "/ship"


def test_of_a_prompt_with_an_image_only_the_text_is_kept(transcript):
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    queued = {"type": "queued_command", "prompt": [text("[Image #2] Or?"), image], "origin": HUMAN}
    transcript.add(
        prompt("a", [text("[Image #1] This?"), image]),
        user("a", [text("[Image: source: /home/dev/a.png]")], isMeta=True),
        {"attachment": queued, "type": "attachment"},
        answer("The first."),
    )

    assert transcript.stop("a", "The first.").user == "[Image #1] This?\n\n[Image #2] Or?"


def test_a_file_is_named_once_and_only_if_an_edit_of_it_ran(transcript):
    transcript.add(
        prompt("a", "Fix it."),
        *(call("1", "Edit", file_path="/a"), result("a", "1")),
        *(call("2", "Edit", file_path="/a"), result("a", "2")),
        *(call("3", "mcp__files__stat", file_path=7), result("a", "3")),
        call("4", "Write", file_path="/never-ran"),
        answer("Fixed."),
    )

    assert transcript.stop("a", "Fixed.").files == ("/a",)


def test_a_damaged_line_gives_no_turn_anothers_answer(transcript):
    torn = json.dumps(prompt("b", "Lost?"))[:40] + "\n"
    transcript.add(prompt("a", "Why?"), answer("Because."), torn, answer("Not ours."))
    transcript.add(prompt("c", "Next?"), "garbage\n", answer("Fine."))

    assert [transcript.stop(turn).assistant for turn in "ac"] == ["Because.", "Fine."]
    damaged = [sdk.Skipped(sdk.SkipReason.DAMAGED)] * 2
    lost = sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    assert transcript.history() == [*damaged, lost, transcript.stop("a"), transcript.stop("c")]


def test_an_import_allows_a_last_line_that_is_still_being_written(transcript):
    transcript.add(prompt("a", "Why?"), "\n", answer("Because."), '{"promptId":"b","ty')

    assert [turn.assistant for turn in transcript.history()] == ["Because."]


def test_capture_reads_nothing_before_its_turn_and_parses_no_bookkeeping(transcript, monkeypatch):
    bulk = "origin" * 1000
    snapshot = {"type": "prompt_snapshot", "systemPrompt": bulk}
    transcript.add(
        *(prompt("old", "Earlier?"), answer("Earlier."), prompt("7f3e", "Why?")),
        {"type": "api-request-blob", "message": {"role": "user", "content": bulk}},
        {"parentUuid": "u", "isSidechain": False, "attachment": snapshot, "type": "attachment"},
        *(answer("Because."), prompt("later", "Next?"), answer(bulk)),
    )
    read, parsed = [], []
    lines, parse = sdk.lines_backward, sdk.parse_json
    monkeypatch.setattr(sdk, "lines_backward", lambda p: (read.append(x) or x for x in lines(p)))
    monkeypatch.setattr(sdk, "parse_json", lambda x, kind: parsed.append(x) or parse(x, kind))

    assert transcript.stop("7f3e", "Because.").assistant == "Because."

    assert len(read) == 6
    assert max(map(len, parsed)) < len(bulk)


def test_the_history_lists_sessions_and_damage_but_no_subagents(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    folder = tmp_path / "projects" / "-home-dev-project"
    child = prompt("c", "Scan.") | {"isSidechain": True}
    moved = prompt("b", "Next?") | {"cwd": "/home/dev/elsewhere"}
    Transcript(folder / "s1.jsonl").add({"type": "mode"}, prompt("a", "Why?"), moved)
    Transcript(folder / "s1" / "subagents" / "agent-1.jsonl").add(child)
    Transcript(folder / "agent-2.jsonl").add(child)
    Transcript(folder / "s2.jsonl").add({"type": "mode", "sessionId": "s2"})
    Transcript(folder / "s3.jsonl").add("garbage\n")
    [client] = plugin.memorax_clients()

    session, damaged = plugin.memorax_sessions(client, None)

    assert (session.id, session.cwd.as_posix()) == ("s1", "/home/dev/project")
    assert damaged.record == folder / "s3.jsonl"
    assert damaged.cause.startswith("not valid JSON")


@pytest.mark.parametrize(
    "record", [{"timestamp": "2026", "type": "session_meta"}, {"type": "session", "id": "1"}]
)
def test_another_clients_record_is_named_as_such(transcript, record):
    transcript.add(record)

    assert transcript.sessions() == [
        sdk.Damaged(record=transcript.path, cause="not a Claude Code transcript")
    ]
