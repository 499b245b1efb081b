import json
from pathlib import Path

import pytest

from memorax import sdk
from memorax_copilot import payloads, plugin

HOME = Path("/home/dev/.copilot")
FAILED = "no such table\n<shellId: 0 completed with exit code 1>"
IRRELEVANT = sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def decode(**fields):
    payload = {"sessionId": "s", "timestamp": 1_800_000_000_000, "cwd": "/project", **fields}
    return payloads.decode(json.dumps(payload).encode(), HOME)


def used(tool, arguments, text="", **fields):
    result = {"resultType": "success", "textResultForLlm": text}
    return decode(toolName=tool, toolArgs=arguments, toolResult=result, **fields)


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"source": "new", "initialPrompt": "Hello"}, sdk.SessionStarted),
        ({"prompt": "Hello"}, sdk.PromptSubmitted),
        ({"stopReason": "end_turn"}, sdk.TurnEnded),
        ({"stop_reason": "end_turn", "hook_event_name": "Stop"}, sdk.TurnEnded),
        ({"trigger": "manual"}, sdk.ContextCleared),
        ({"reason": "user_exit"}, sdk.SessionEnded),
        ({"agentId": "a", "agentName": "explore"}, sdk.SubagentStarted),
        ({"agentId": "a", "agentName": "explore", "stopReason": "end_turn"}, sdk.Skipped),
        ({"toolName": "view", "toolArgs": {"path": "a.py"}}, sdk.Skipped),
        ({"prompt": "<system_notification>\nShell command"}, sdk.Skipped),
    ],
)
def test_the_fields_tell_the_event(fields, kind):
    assert isinstance(decode(**fields), kind)


def test_a_prompt_names_the_record_in_copilots_folder():
    assert decode(prompt="Hello").record == HOME / "session-state/s/events.jsonl"


def test_recall_gets_a_request_for_a_plan_without_the_words_around_it():
    wrapped = "[[PLAN]] I want to create an implementation plan.\n\nMy request: Move the jobs."

    assert decode(prompt=wrapped).prompt == "Move the jobs."


def test_a_command_is_read_from_either_form_of_payload():
    result = {"result_type": "success", "text_result_for_llm": FAILED}
    snake = decode(tool_name="Bash", tool_input={"command": "migrate"}, tool_result=result)

    run = sdk.ShellRun(command="migrate", output="no such table", exit_code=1)
    assert snake.run == used("bash", {"command": "migrate"}, FAILED).run == run


def test_a_command_that_still_runs_is_no_moment():
    started = "<command started in background with shellId: 0>"

    assert used("bash", {"command": "make"}, started) == IRRELEVANT


def test_a_subagents_moment_belongs_to_its_parent():
    moment = used("view", {"path": "a.py"}, agentId="s", parentAgentId="parent")

    assert (moment.session, moment.agent, moment.files) == ("parent", "s", ("a.py",))


def test_a_patch_names_its_files():
    patch = "*** Begin Patch\n*** Update File: a.py\n+x\n*** Add File: b.py\n*** End Patch"

    assert used("apply_patch", patch).files == ("a.py", "b.py")


def test_an_mcp_call_names_its_session():
    call = sdk.ToolCall(environment={"COPILOT_AGENT_SESSION_ID": "s"}, meta={})

    assert plugin.memorax_identify_session(call) == "s"
