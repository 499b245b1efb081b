"""All payloads are constructed."""

import json
from datetime import timedelta
from pathlib import Path

import attrs
import pytest

from memorax import sdk
from memorax.scope.drafts import Drafts
from memorax_cursor import plugin


def decode(event, **fields):
    common = {"hook_event_name": event, "conversation_id": "c", "generation_id": "g1"}
    return plugin.memorax_decode(json.dumps(common | fields).encode())


def failure(**fields):
    return decode("postToolUseFailure", tool_name="Shell", tool_input={"command": "make"}, **fields)


@pytest.mark.parametrize(("root", "folder"), [("/p", "/p"), ("/c:/p", "c:/p")])
def test_the_first_root_is_the_folder(root, folder):
    assert decode("stop", workspace_roots=[root, "/q"], cwd="/tmp").cwd == Path(folder)


def test_a_silent_failure_has_its_exit_code_and_none_of_cursors_wording():
    run = failure(error_message="Command failed with exit code 3").run
    assert run == sdk.ShellRun(command="make", exit_code=3)


@pytest.mark.parametrize(
    "fields",
    [{"is_interrupt": True}, {"failure_type": "timeout"}, {"failure_type": "permission_denied"}],
)
def test_a_command_that_did_not_run_to_its_end_is_no_moment(fields):
    assert failure(error_message="No.", **fields) == sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def test_a_turn_whose_prompt_hook_was_missed_is_not_given_to_the_one_before():
    drafts = Drafts()
    drafts.take(decode("beforeSubmitPrompt", prompt="First?"))
    drafts.take(decode("afterAgentResponse", text="First."))
    drafts.take(end := decode("stop", status="completed"))
    answer = decode("afterAgentResponse", generation_id="g2", text="Second.")

    assert drafts.take(attrs.evolve(answer, at=end.at + timedelta(seconds=30))) is None
    due = drafts.take(decode("stop", generation_id="g2", status="completed"))
    assert plugin.memorax_materialize(*due) == sdk.Skipped(sdk.SkipReason.NO_PROMPT)
