import json

import pytest

from memorax import sdk
from memorax_opencode import plugin

CONTINUE = {
    "type": "text",
    "text": "Continue",
    "synthetic": True,
    "metadata": {"compaction_continue": True},
}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def tool(status="completed", name="bash", **state):
    return {"type": "tool", "tool": name, "state": {"status": status, **state}}


def user(second, *parts):
    info = {"id": f"u{second}", "role": "user", "time": {"created": second * 1000}}
    return {"info": info, "parts": parts}


def step(parent, end, finish, *parts, **fields):
    time = {"created": parent * 1000, "completed": end and end * 1000}
    info = {"id": f"a{end}", "role": "assistant", "parentID": f"u{parent}", "time": time}
    return {"info": info | {"finish": finish} | fields, "parts": parts}


def compaction(second, *, auto=True, overflow=False, **fields):
    return [
        user(second, {"type": "compaction", "auto": auto, "overflow": overflow}),
        step(second, second + 9, "stop", text("Summary"), summary=True, **fields),
    ]


def idle(*messages, **fields):
    payload = {"event": "idle", "session": {"id": "ses"}, "messages": messages, **fields}
    return plugin.memorax_decode(json.dumps(payload).encode())


def stored(*messages):
    return [(turn.user, turn.assistant) for turn in idle(*messages).turns]


@pytest.mark.parametrize(
    "end",
    [
        pytest.param([], id="killed before a step"),
        pytest.param([step(1, None, None, text(""))], id="killed in a step"),
        pytest.param([step(1, 10, "tool-calls", tool())], id="killed between steps"),
        pytest.param([step(1, 99, "tool-calls", tool("error"))], id="permission refused"),
        pytest.param([step(1, 99, "content-filter", text("Half"))], id="filtered"),
        pytest.param([step(1, 99, "length", text("<think> Perhaps"))], id="cut while thinking"),
        pytest.param([step(1, 99, "stop", text("Half"), error={"name": "APIError"})], id="error"),
    ],
)
def test_an_abandoned_prompt_is_unfinished_and_does_not_join_the_next(end):
    later = user(100, text("Second")), step(100, 101, "stop", text("Answer"))

    turns = idle(user(1, text("First")), *end, *later).turns

    assert [(turn.user, turn.assistant, turn.unfinished) for turn in turns] == [
        ("First", "", True),
        ("Second", "Answer", False),
    ]


def test_prompts_queued_behind_an_answer_make_one_turn_of_their_own():
    assert stored(
        *(user(1, text("First")), step(1, 60, "stop", text("One"))),
        *(user(20, text("Second")), user(40, text("Third")), step(40, 70, "stop", text("Two"))),
    ) == [("First", "One"), ("Second\n\nThird", "Two")]


def test_a_turn_survives_two_compactions():
    assert stored(
        *(user(1, text("Prompt")), step(1, 2, "tool-calls", tool())),
        *(*compaction(10), user(20, CONTINUE), step(20, 21, "tool-calls", tool())),
        *(*compaction(30), user(40, CONTINUE), step(40, 41, "stop", text("Answer"))),
    ) == [("Prompt", "Answer")]


def test_the_reply_to_a_compaction_after_the_answer_is_filler():
    assert stored(
        *(user(1, text("Prompt")), step(1, 2, "stop", text("Answer"))),
        *(*compaction(10), user(20, CONTINUE), step(20, 21, "stop", text("Nothing left"))),
    ) == [("Prompt", "Answer")]


def test_a_prompt_typed_during_an_overflow_is_kept_and_the_repeat_is_not():
    repeat = user(20, text("[Attached image/png: a.png]"), text("Prompt"))

    assert stored(
        *(user(1, text("Prompt")), step(1, 2, None), *compaction(10, overflow=True)),
        *(user(15, text("Also this")), repeat, step(20, 21, "stop", text("Answer"))),
    ) == [("Prompt\n\nAlso this", "Answer")]


def test_the_prompt_after_a_failed_compaction_is_no_repeat():
    assert stored(
        *(user(1, text("Prompt")), step(1, 2, None)),
        *compaction(10, overflow=True, error={"name": "ContextOverflowError"}),
        *(user(30, text("Next")), step(30, 31, "stop", text("Answer"))),
    ) == [("Prompt", ""), ("Next", "Answer")]


def test_a_tool_that_the_provider_ran_does_not_hold_back_the_answer():
    search = tool() | {"metadata": {"providerExecuted": True}}

    assert stored(user(1, text("Prompt")), step(1, 2, "stop", search, text("Answer"))) == [
        ("Prompt", "Answer")
    ]


def test_a_replaced_edit_tool_does_not_cost_the_turn():
    edits = tool(name="edit", input={"target": 7}), tool(name="write", input={"filePath": "a.py"})

    [turn] = idle(
        user(1, text("Prompt")), step(1, 2, "tool-calls", *edits), step(1, 3, "stop", text("Done"))
    ).turns

    assert turn.files == ("a.py",)


def test_a_shell_command_of_the_user_is_no_turn():
    event = idle(user(1, text("ran ls", synthetic=True)), step(1, 2, None, tool()))

    assert event == sdk.Skipped(sdk.SkipReason.NO_PROMPT)


def test_recall_is_asked_for_the_typed_words_only():
    parts = [text("file body", synthetic=True), text("aside", ignored=True), text("Why?")]
    payload = {"event": "prompt", "session": {"id": "ses"}, "parts": parts}

    assert plugin.memorax_decode(json.dumps(payload).encode()).prompt == "Why?"


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>Maybe.</think>\n\nYes.", "Yes."),
        ("<thinking>\nMaybe.\n</thinking><think>Or not.</think>Yes.", "Yes."),
        ("Maybe.\n</think>\n\nYes.", "Yes."),
        ("Yes.\n<think>Maybe more.</think>\nAnd no.", "Yes.\nAnd no."),
        ("<think>Try\n```\nx\n```\n</think>\nYes.", "Yes."),
        ("<think>\nNever closed", ""),
        ("<think> Never closed", ""),
        ("Sure.<think>Maybe.</think> Yes.", "Sure. Yes."),
        ("Let me see <think>Maybe.</think> Yes.", "Let me see Yes."),
        ("<THINK>Maybe.</THINK>Yes.", "Yes."),
        ("Maybe.</think>Yes.", "Yes."),
        ("Yes.\n  <think>Maybe.</think>\nAnd no.", "Yes.\nAnd no."),
        ("Yes.\n<think>Never closed", "Yes."),
        ("`<think>x</think>` goes, as does `x</think>`.", None),
        ("- So:\n  ~~~\n  <think>x</think>\n  ~~~", None),
        ("Strip <think>this</think> from replies.", None),
        ("<think> is the tag that opens it.", None),
        ("It ends at </think>\nand no sooner.", None),
        ("Like so:\n```\n<think>\nx\n</think>\n```", None),
        ("Like so:\n```\nx\n</think>\n```", None),
    ],
)
def test_reasoning_in_the_text_goes_and_a_mention_of_its_tag_stays(written, answer):
    prompt = "<think>Why this tag?</think>"

    assert stored(user(1, text(prompt)), step(1, 2, "stop", text(written))) == [
        (prompt, written if answer is None else answer)
    ]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("<system-reminder>On a phone.</system-reminder> Why?", "Why?"),
        ("Why?\n<system-reminder>\nOn a phone.\n</system-reminder>", "Why?"),
        ("Is <system-reminder>x</system-reminder> a tag?", None),
    ],
)
def test_a_reminder_is_not_the_users_words(written, words):
    [(kept, _)] = stored(user(1, text(written)), step(1, 2, "stop", text("Answer")))

    assert kept == (words or written)


def test_a_turn_keeps_the_id_that_the_first_reader_gave_it():
    question = {"input": {"questions": [{"question": "Q?"}]}, "metadata": {"answers": [["A"]]}}
    prompt, reply = "<system-reminder>x</system-reminder>Prompt", "<think>x</think>One"

    [turn] = idle(
        *(user(1, text(prompt)), step(1, 2, "tool-calls", tool(name="question", **question))),
        step(1, 3, "stop", text(reply)),
        *(user(50, text("Go on", synthetic=True)), step(50, 51, "stop", text("Two"))),
    ).turns

    assert (turn.user, turn.assistant) == ("Prompt\n\n[Asked: Q?] A", "One\n\nTwo")
    assert turn.id == f"1000-{sdk.digest(prompt + reply)[:12]}"


def test_an_answer_cut_at_the_limit_keeps_its_continuation():
    assert stored(
        user(1, text("Prompt")), step(1, 2, "length", text("One")), step(1, 3, "stop", text("Two"))
    ) == [("Prompt", "One\n\nTwo")]


@pytest.mark.parametrize(
    ("cut", "rest", "answer"),
    [
        ("<think>Maybe", "or not.</think>\n\nYes.", "Yes."),
        ("Maybe", "or not.</think>Yes.", "Yes."),
        ("Maybe.</think>One", "Go on.</think>Two", "One\n\nTwo"),
        ("", "Yes.", "Yes."),
    ],
)
def test_reasoning_that_the_limit_cut_ends_in_the_continuation(cut, rest, answer):
    begun = user(1, text("Prompt")), step(1, 2, "length", text(cut))

    [turn] = idle(*begun, step(1, 3, "stop", text(rest))).turns

    assert (turn.assistant, turn.id) == (answer, idle(*begun).turns[0].id)


@pytest.mark.parametrize("error", ["MessageAbortedError", "APIError"])
def test_a_cut_answer_whose_continuation_fails_is_unfinished(error):
    begun = user(1, text("Prompt")), step(1, 2, "length", text("Half a sent"))

    [turn] = idle(*begun, step(1, 3, None, text("ence"), error={"name": error})).turns

    assert (turn.assistant, turn.unfinished, turn.id) == ("", True, idle(*begun).turns[0].id)


def test_a_follow_up_that_is_aborted_leaves_the_first_answer():
    assert stored(
        *(user(1, text("Prompt")), step(1, 2, "stop", text("One"))),
        user(9, text("Go on", synthetic=True)),
        step(9, 10, None, text("Half"), error={"name": "MessageAbortedError"}),
    ) == [("Prompt", "One")]


@pytest.mark.parametrize(("task", "answer"), [("own", "Started\n\nEnded"), ("other", "Started")])
def test_a_background_tasks_report_belongs_to_the_turn_that_started_it(task, answer):
    launch = tool(name="task", metadata={"sessionId": "own"})
    report = text(f'<task id="{task}" state="completed">', synthetic=True)

    assert stored(
        *(user(1, text("Prompt")), step(1, 2, "tool-calls", launch)),
        step(1, 3, "stop", text("Started")),
        *(user(90, report), step(90, 91, "stop", text("Ended"))),
    ) == [("Prompt", answer)]


def test_a_subtask_that_failed_is_still_summed_up():
    command = {"type": "subtask", "command": "audit", "prompt": "A long template"}

    assert stored(
        *(user(1, command), step(1, 2, "tool-calls", tool("error", name="task"))),
        *(user(3, text("Summarize", synthetic=True)), step(3, 4, "stop", text("It failed"))),
    ) == [("/audit", "It failed")]


@pytest.mark.parametrize("finish", [None, "unknown"])
def test_a_last_step_that_names_no_reason_is_the_answer(finish):
    assert stored(user(1, text("Prompt")), step(1, 2, finish, text("Answer"))) == [
        ("Prompt", "Answer")
    ]


def test_an_older_message_holds_all_steps_and_names_no_parent():
    start, unknown = {"type": "step-start"}, {"type": "later", "text": [], "state": 7}
    parts = start, text("Looking"), tool(), start, unknown, text("Answer")

    assert stored(user(1, text("Prompt")), step(1, 2, None, *parts, parentID=None)) == [
        ("Prompt", "Answer")
    ]


def test_a_plan_whose_last_edit_cannot_be_followed_is_not_stored_stale():
    path = {"filePath": "/app/.opencode/plans/1-calm.md"}
    write = tool(name="write", input=path | {"content": "Poll."})
    edit = tool(name="edit", input=path | {"oldString": "Poll!", "newString": "Push."})

    def plans(*calls):
        approval = step(1, 2, "tool-calls", *calls, tool(name="plan_exit"))
        return idle(user(1, text("Plan it")), approval).turns[0].plans

    assert (plans(write), plans(write, edit)) == (("Poll.",), ())


def test_a_prompt_that_still_waits_is_not_delivered_as_unfinished():
    assert stored(
        user(1, text("First")), step(1, 9, "stop", text("One")), user(8, text("Next"))
    ) == [("First", "One")]


def test_a_script_that_continues_a_session_is_headless():
    messages = user(1, text("Prompt")), step(1, 2, "stop", text("Answer"))

    assert [idle(*messages, headless=each).turns[0].headless for each in (True, False)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("status", "metadata", "runs"),
    [
        pytest.param("completed", {"exit": 0, "output": "(no output)"}, [("", 0)], id="silent"),
        pytest.param("completed", {"exit": 2, "output": "...\n\nend"}, [("end", 2)], id="cut"),
        pytest.param(
            "completed", {"exit": 1, "stdout": "a", "stderr": "b"}, [("a\nb", 1)], id="old"
        ),
        pytest.param("completed", {"exit": None, "output": "half"}, [], id="aborted"),
        pytest.param("completed", {}, [], id="from an earlier transport"),
        pytest.param("error", {"exit": 1}, [], id="refused"),
    ],
)
def test_only_a_command_with_an_exit_code_is_a_step(status, metadata, runs):
    call = tool(status, input={"command": "make"}, metadata=metadata)

    [turn] = idle(user(1, text("Build")), step(1, 2, "tool-calls", call)).turns

    assert [(run.output, run.exit_code) for run in turn.steps] == runs
