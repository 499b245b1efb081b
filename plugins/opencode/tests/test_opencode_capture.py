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


def idle(*messages):
    payload = {"event": "idle", "session": {"id": "ses"}, "messages": messages}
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
        pytest.param([step(1, 99, "length", text("Half"))], id="output limit"),
        pytest.param([step(1, 99, "stop", text("Half"), error={"name": "APIError"})], id="error"),
    ],
)
def test_an_abandoned_prompt_does_not_join_the_next(end):
    later = user(100, text("Second")), step(100, 101, "stop", text("Answer"))

    assert stored(user(1, text("First")), *end, *later) == [("Second", "Answer")]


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
    ) == [("Next", "Answer")]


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

    assert event == sdk.Skipped(sdk.SkipReason.NO_ANSWER)


def test_recall_is_asked_for_the_typed_words_only():
    parts = [text("file body", synthetic=True), text("aside", ignored=True), text("Why?")]
    payload = {"event": "prompt", "session": {"id": "ses"}, "parts": parts}

    assert plugin.memorax_decode(json.dumps(payload).encode()).prompt == "Why?"
