import json

import attrs
import pytest

from memorax import sdk
from memorax_codebuddy import plugin, records


class Session:
    def __init__(self, path, name="s1"):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.name, self.count, self.last = path, name, 0, None

    def write(self, **fields):
        self.count += 1
        record = {"id": f"r{self.count}", "parentId": self.last, "timestamp": 1790000000000}
        record |= {"sessionId": self.name, "cwd": "/project", **fields}
        self.last = record["id"]
        self.append(json.dumps(record) + "\n")
        return self.last

    def append(self, text):
        with self.path.open("a") as file:
            file.write(text)

    def user(self, text, **fields):
        content = [{"type": "input_text", "text": text}]
        return self.write(type="message", role="user", **{"content": content, **fields})

    def answer(self, text, status="completed", **fields):
        content = [{"type": "output_text", "text": text}]
        return self.write(
            type="message", role="assistant", status=status, content=content, **fields
        )

    def tool(self, call="c1", name="Bash", arguments="{}"):
        self.write(type="function_call", callId=call, name=name, arguments=arguments)
        self.write(type="function_call_result", callId=call, status="completed")

    def hook(self, event, **fields):
        payload = {"session_id": self.name, "transcript_path": str(self.path), **fields}
        return plugin.memorax_decode(json.dumps({"hook_event_name": event, **payload}).encode())

    def ask(self, text, **fields):
        prompt = self.hook("UserPromptSubmit", prompt=text)
        self.user(text, **fields)
        return prompt

    def stop(self, answer=None):
        return self.hook("Stop", last_assistant_message=answer)

    def listed(self):
        return list(plugin.memorax_sessions(None, self.path))

    def imported(self):
        return list(plugin.memorax_history(self.listed()[0]))


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path / "s1.jsonl")


def said(turns):
    return [(t.user, t.assistant) if isinstance(t, sdk.Turn) else t.reason for t in turns]


materialize = plugin.memorax_materialize
either_stop = pytest.mark.parametrize("tells", [True, False], ids=["with answer", "bare"])


@either_stop
def test_a_late_read_finds_its_own_turn_among_equal_prompts(session, tells):
    hooks = []
    for answer in ("One.", "Two.", "Three."):
        prompt = session.ask("next")
        session.answer(answer)
        hooks.append((session.stop(answer if tells else None), prompt))

    turns = [materialize(*pair) for pair in hooks]

    assert [turn.assistant for turn in turns] == ["One.", "Two.", "Three."]
    assert turns == session.imported()
    assert len({turn.id for turn in turns}) == 3


def test_only_the_lines_of_the_turn_are_parsed(session, monkeypatch):
    def other_turns():
        for _ in range(200):
            session.user("other")
            session.answer("Other.")

    other_turns()
    prompt = session.ask("this one")
    session.answer("This.")
    stop = session.stop("This.")
    other_turns()
    parsed, parse = [], records.parse
    monkeypatch.setattr(records, "parse", lambda line: parsed.append(line) or parse(line))

    assert materialize(stop, prompt).assistant == "This."
    assert len(parsed) < 6


@either_stop
def test_a_stop_that_outruns_the_whole_turn_waits_for_it(session, tells):
    session.user("earlier")
    session.answer("Done.")
    prompt = session.hook("UserPromptSubmit", prompt="now")
    stop = session.stop("Done." if tells else None)
    assert materialize(stop, prompt) == sdk.NotYet()
    session.user("now")
    assert materialize(stop, prompt) == sdk.NotYet()
    session.answer("Done.")
    assert materialize(stop, prompt).user == "now"


def test_a_remark_is_not_taken_for_the_answer_that_is_still_to_come(session):
    prompt = session.ask("fix it")
    session.answer("Let me look.")
    assert materialize(session.stop("Fixed."), prompt) == sdk.NotYet()


def test_a_session_killed_in_a_tool_call_imports_no_remark(session):
    session.user("fix it")
    session.answer("Let me look.")
    session.tool()
    assert said(session.imported()) == [("fix it", "")]


def test_a_stop_never_delivers_the_turn_of_an_older_prompt(session):
    prompt = session.ask("while switched off")
    session.answer("Secret.")
    session.user("whose hook was dropped")
    session.answer("Later.")
    assert materialize(session.stop(), prompt) == sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    assert materialize(session.stop("Later."), prompt).assistant == "Later."


def test_a_prompt_hook_in_mid_turn_leads_back_to_the_first_prompt(session):
    session.user("build it")
    session.tool(arguments="x" * 100_000)
    prompt = session.ask("and test it", providerData={"startsNewUserRequest": False})
    session.answer("Both done.")

    turn = materialize(session.stop(), prompt)

    assert turn.user == "build it\n\nand test it"
    assert [turn] == session.imported()


def test_the_report_of_an_earlier_turns_task_is_no_answer_to_the_latest_prompt(session):
    session.user("start the job")
    session.tool("job")
    session.answer("Started.")
    prompt = session.ask("what time is it?")
    session.answer("Noon.")
    report = "<task-notification><tool-use-id>job</tool-use-id></task-notification>"
    session.user(report, providerData={"isMeta": True})
    session.answer("The job ended.")

    assert isinstance(materialize(session.stop("The job ended."), prompt), sdk.Skipped)
    assert [turn.assistant for turn in session.imported()] == ["Started.", "Noon."]


def test_two_answers_on_rival_branches_prove_neither(session):
    prompt = session.ask("pick one")
    parent = session.last
    session.answer("Left.")
    session.answer("Right.", parentId=parent)
    assert materialize(session.stop(), prompt) == sdk.Skipped(sdk.SkipReason.AMBIGUOUS)


@pytest.mark.parametrize(("parent", "answer"), [("r1", ""), ("lost", "Late."), (None, "Late.")])
def test_only_a_parent_in_another_turn_puts_an_answer_elsewhere(session, parent, answer):
    session.user("earlier")
    session.user("question")
    session.answer("Late.", parentId=parent)
    assert said(session.imported())[1] == ("question", answer)


def test_a_record_written_again_replaces_the_first(session):
    prompt = session.ask("question", id="u")
    session.user("question", id="u", parentId=None)
    session.answer("Half", "incomplete", id="a", parentId="u")
    session.answer("Whole.", id="a", parentId="u")
    assert materialize(session.stop(), prompt).assistant == "Whole."


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("what does <user_query>x</user_query> mean?", None),
        (
            "<user_query>is <user_query>x</user_query> a tag?</user_query>",
            "is <user_query>x</user_query> a tag?",
        ),
        ('<system-reminder data-role="a">ours</system-reminder>\nmine', "mine"),
        ("<system-reminder><user_query>a</user_query></system-reminder>mine", "mine"),
    ],
)
def test_wrappers_go_and_typed_tags_stay(session, text, words):
    session.user(text)
    session.answer("Answer.")
    assert [turn.user for turn in session.imported()] == [words or text]


@pytest.mark.parametrize("original", ["", " ", 7])
def test_an_expansion_is_not_stored_for_want_of_what_was_typed(session, original):
    block = {"type": "input_text", "text": "Expanded.", "providerData": {"content": original}}
    session.user("", content=[block])
    session.answer("Answer.")
    assert not [each for each in session.imported() if isinstance(each, sdk.Turn)]


def test_unreadable_tool_arguments_cost_only_the_file_name(session):
    session.user("edit")
    session.tool("c1", "Write", "{broken")
    session.tool("c2", "NotebookEdit", '{"notebook_path": "a.ipynb"}')
    session.answer("Edited.")
    assert session.imported()[0].files == ("a.ipynb",)


def test_a_fork_is_its_own_session_and_its_copies_keep_their_ids(session):
    session.user("first")
    session.answer("One.")
    [original] = session.imported()
    session.name = "fork"
    session.user("second")
    session.answer("Two.")

    assert [found.id for found in session.listed()] == ["fork"]
    assert session.imported()[0] == original


def test_a_damaged_prompt_does_not_lend_its_answer_to_the_turn_before(session):
    session.append("{broken\n")
    session.user("first")
    session.answer("One.")
    session.append("{broken\n")
    session.answer("Two.", parentId="lost")
    prompt = session.ask("third")
    session.append("{broken\n")
    session.answer("Three.")

    assert materialize(session.stop(), prompt).assistant == "Three."
    found = said(session.imported())
    assert found.count(sdk.SkipReason.DAMAGED) == 3
    assert [each for each in found if each != "damaged"] == [("first", "One."), ("third", "Three.")]


def test_a_half_written_last_line_is_no_damage(session):
    session.user("first")
    session.answer("One.")
    session.append('{"id": "r3", "ty')
    assert [turn.assistant for turn in session.imported()] == ["One."]


@pytest.mark.parametrize("content", ["notes", '{"text": "a"}\n', '{"type": "user", "uuid": "a"}\n'])
def test_a_file_of_another_format_is_reported(session, content):
    session.append(content)
    assert [type(found) for found in session.listed()] == [sdk.Damaged]


def test_each_client_lists_its_own_history_without_subagents(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEBUDDY_CONFIG_DIR", str(tmp_path / "code"))
    monkeypatch.setenv("WORKBUDDY_CONFIG_DIR", str(tmp_path / "work"))
    Session(tmp_path / "code/projects/p/a.jsonl", "a").user("hello")
    Session(tmp_path / "work/projects/p/b.jsonl", "b").user("hello")
    subagent = Session(tmp_path / "code/projects/p/a/subagents/agent-1.jsonl", "agent")
    subagent.user("search")

    found = {
        client.id: [session.id for session in plugin.memorax_sessions(client, None)]
        for client in plugin.memorax_clients()
    }

    assert found == {"codebuddy": ["a"], "workbuddy": ["b"]}
    assert subagent.listed() == []
    assert subagent.stop() == sdk.Skipped(sdk.SkipReason.SUBAGENT)


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": "Stop hook feedback:[lint]: fix it"},
        {"prompt": "<task-notification><task-id>1</task-id>"},
        {"prompt": "Please continue.", "is_internal_continuation": True},
    ],
)
def test_what_the_client_sends_itself_is_no_prompt(session, fields):
    assert session.hook("UserPromptSubmit", **fields) == sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def test_a_compaction_clears_the_context(session):
    assert isinstance(session.hook("SessionStart", source="compact"), sdk.ContextCleared)
    assert isinstance(session.hook("SessionStart", source="resume"), sdk.SessionStarted)


def test_records_without_status_session_or_flags_give_their_turn(session):
    session.name = None
    session.user("question\n<system-reminder>Opened a.py</system-reminder>")
    session.answer("One.", status=None)
    session.user("Stop hook feedback:\nlint it")
    session.answer("Two.", status=None)

    assert [found.id for found in session.listed()] == ["s1"]
    assert said(session.imported()) == [("question", "One.\n\nTwo.")]


def test_a_stop_that_repeats_an_older_answer_leaves_its_turn_to_the_next_event(session):
    prompt = session.ask("clear the tables")
    session.tool("c1", "Write", '{"file_path": "a.sql"}')
    session.write(type="function_call", callId="refused", name="Bash")
    stop = session.stop("The answer of the turn before.")
    assert materialize(stop, prompt) == sdk.NotYet()

    turn = materialize(attrs.evolve(stop, clue=prompt.clue, abandoned=True), prompt)

    assert (turn.user, turn.files, turn.unfinished) == ("clear the tables", ("a.sql",), True)


@pytest.mark.parametrize("notice", [True, False])
def test_a_rewind_undoes_the_turns_after_the_record_that_it_goes_back_to(session, notice):
    session.user("kept")
    head = session.answer("One.")
    for words in ("second", "third"):
        session.user(words)
        session.answer("Undone.")
    _, *undone = session.imported()
    if notice:
        session.write(type="resend-fork-notice", parentId=head)
        assert said(session.imported()) == [("kept", "One."), "rolled_back", "rolled_back"]
    prompt = session.ask("again", parentId=head)
    session.answer("Two.")

    assert materialize(session.stop(), prompt).undoes == tuple(turn.id for turn in undone)
    assert said(session.imported())[1:] == ["rolled_back", "rolled_back", ("again", "Two.")]


@pytest.mark.parametrize("parent", [None, "never written"])
def test_a_prompt_without_a_known_parent_is_no_rewind(session, parent):
    session.user("first")
    session.answer("One.")
    session.user("second", parentId=parent)
    session.answer("Two.")
    assert said(session.imported()) == [("first", "One."), ("second", "Two.")]


def test_a_refusal_without_a_reason_adds_no_words(session):
    session.user("install it")
    session.write(type="function_call", callId="c", name="Bash")
    session.write(
        type="function_call_result",
        callId="c",
        status="incomplete",
        output={"type": "text", "text": "The user doesn't want to proceed with this tool use."},
        providerData={"error": "No (tell CodeBuddy what to do differently)"},
    )
    assert said(session.imported()) == [("install it", "")]


def test_the_last_text_of_an_abandoned_turn_is_not_taken_for_its_answer(session):
    prompt = session.ask("fix it")
    session.answer("Let me look.")
    end = attrs.evolve(session.stop(), clue=prompt.clue, abandoned=True)
    assert said([materialize(end, prompt)]) == [("fix it", "")]


def test_a_start_that_follows_the_first_prompt_does_not_end_its_turn(session):
    start = session.hook("SessionStart", source="startup", generation_id="of the prompt")
    assert start == sdk.Skipped(sdk.SkipReason.IRRELEVANT)
