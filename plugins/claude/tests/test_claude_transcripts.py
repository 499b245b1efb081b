"""What the samples do not show: late, torn and rare transcripts, and what reading them costs."""

import json

import pytest

from memorax import sdk
from memorax_claude import plugin

HUMAN = {"kind": "human"}


def user(prompt_id, content, **fields):
    return {
        "promptId": prompt_id,
        "type": "user",
        "message": {"role": "user", "content": content},
        "uuid": f"uuid-{prompt_id}",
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


def result(prompt_id, call_id):
    return user(prompt_id, [{"type": "tool_result", "tool_use_id": call_id, "content": "done"}])


def hooks_ran(*errors):
    return {"type": "system", "subtype": "stop_hook_summary", "hookErrors": errors}


class Transcript:
    def __init__(self, path):
        self.path = path

    def add(self, *records):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            for record in records:
                file.write(record if isinstance(record, str) else json.dumps(record) + "\n")

    def stop(self, prompt_id, last_message=None):
        payload = {
            "hook_event_name": "Stop",
            "session_id": "s1",
            "transcript_path": str(self.path),
            "prompt_id": prompt_id,
            "last_assistant_message": last_message,
        }
        return plugin.memorax_materialize(plugin.memorax_decode(json.dumps(payload).encode()))

    def sessions(self):
        [client] = plugin.memorax_clients()
        return list(plugin.memorax_sessions(client, self.path))

    def history(self):
        [session] = self.sessions()
        return plugin.memorax_history(session)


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
    assert (first.assistant, second.assistant, second.id) == ("Draft.", "Final.", first.id)


@pytest.mark.parametrize("ending", [hooks_ran(), prompt("b", "Next?")])
def test_a_finished_record_overrules_the_text_in_the_hook(transcript, ending):
    transcript.add(prompt("a", "Why?"), answer("Recorded."), ending)

    assert transcript.stop("a", "Something else.").assistant == "Recorded."


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([answer("Done."), user("a", "Esc", interruptedMessageId="m1")], "interrupted"),
        ([answer("API Error", model="<synthetic>") | {"isApiErrorMessage": True}], "failed"),
        ([answer("No response requested.", model="<synthetic>")], "no_answer"),
        ([answer("Cut o", stop_reason="max_tokens")], "no_answer"),
        ([answer("A subagent's.") | {"isSidechain": True}], "no_answer"),
        ([user("x", "Scheduled.", isMeta=True), answer("Not ours.")], "no_answer"),
    ],
)
def test_an_unfinished_turn_is_skipped_with_its_reason(transcript, records, reason):
    transcript.add(prompt("a", "Why?"), *records, prompt("b", "Next?"), answer("Fine."))

    assert transcript.stop("a") == sdk.Skipped(sdk.SkipReason(reason))
    assert [turn.user for turn in transcript.history()] == ["Next?"]


def test_a_session_that_opens_with_a_shell_command_is_not_retried(transcript):
    output = user("a", "<bash-stdout>ok</bash-stdout>", turnPromptId="a", turnOrigin="human")
    transcript.add(output, answer("It printed ok."))

    assert transcript.stop("a", "It printed ok.") == sdk.Skipped(sdk.SkipReason.NO_PROMPT)


def test_a_forks_copies_stay_apart_though_they_share_a_prompt_id(transcript):
    output = user("x", "<bash-stdout>ok</bash-stdout>", turnPromptId="x", turnOrigin="human")
    transcript.add(prompt("a", "Why?") | {"promptId": "b"}, answer("Because."))
    transcript.add(output | {"promptId": "b"}, answer("It printed ok."))
    assert transcript.stop("b", "New.") == sdk.NotYet()

    transcript.add(prompt("b", "And now?"), answer("New."))

    turns = transcript.history()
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


@pytest.mark.parametrize(("call_id", "reason"), [("t1", "interrupted"), ("unknown", "no_prompt")])
def test_a_report_without_a_stored_turn_is_skipped(transcript, call_id, reason):
    transcript.add(prompt("a", "Audit."), call("t1"), user("a", "Esc", interruptedMessageId="t1"))
    transcript.add(report("r", call_id), answer("Found one."))

    assert transcript.stop("r", "Found one.") == sdk.Skipped(sdk.SkipReason(reason))
    assert transcript.history() == []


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


def test_a_damaged_line_stops_an_import_but_no_capture(transcript):
    torn = json.dumps(prompt("b", "Lost?"))[:40] + "\n"
    transcript.add(prompt("a", "Why?"), answer("Because."), torn, answer("Not ours."))
    transcript.add(prompt("c", "Next?"), "garbage\n", answer("Fine."))

    assert [transcript.stop(turn).assistant for turn in "ac"] == ["Because.", "Fine."]
    with pytest.raises(sdk.Unreadable, match=r"s1\.jsonl is damaged \(line 3"):
        transcript.history()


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
    assert damaged.cause.startswith("line 1: not valid JSON")


@pytest.mark.parametrize(
    "record", [{"timestamp": "2026", "type": "session_meta"}, {"type": "session", "id": "1"}]
)
def test_another_clients_record_is_named_as_such(transcript, record):
    transcript.add(record)

    assert transcript.sessions() == [
        sdk.Damaged(record=transcript.path, cause="not a Claude Code transcript")
    ]
