import json

import pytest

from memorax import sdk
from memorax_trae import plugin


def after(tool, given, **fields):
    payload = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": tool}
    return plugin.memorax_decode(json.dumps(payload | {"tool_input": given, **fields}).encode())


@pytest.mark.parametrize("response", ["no rule", {"any": "no rule", "number": 2}])
def test_a_commands_output_is_whatever_text_the_response_holds(response):
    moment = after("RunCommand", {"command": "make"}, tool_response=response)

    assert moment.run == sdk.ShellRun(command="make", output="no rule", exit_code=None)


@pytest.mark.parametrize(("named", "agent"), [("solo_agent", ""), ("search", "search")])
def test_only_a_subagent_is_named(named, agent):
    moment = after("Read", {"file_path": "a.py"}, agent_id=named)

    assert (moment.files, moment.agent, moment.hook) == (("a.py",), agent, "PostToolUse")


def test_another_tool_with_the_same_arguments_is_no_moment():
    assert isinstance(after("mcp__db__Read", {"file_path": "a", "command": "b"}), sdk.Skipped)
