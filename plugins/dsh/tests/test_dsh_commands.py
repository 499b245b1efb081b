import json

import pytest

from memorax import sdk
from memorax_dsh import plugin

RESET = "The persistent bash shell was reset; the next bash call starts from the workspace."


def decode(hook, **fields):
    payload = {"hook": hook, "header": {"id": "session"}, **fields}
    return plugin.memorax_decode(json.dumps(payload).encode())


def ran(text, **fields):
    content = [{"type": "text", "text": text}]
    call = {"name": "bash", "arguments": {"command": "make"}, "content": content, **fields}
    return decode("tools/post-execute", call=call)


@pytest.mark.parametrize(
    ("result", "output", "code"),
    [
        ("(no output)\n[exit code: 1]", "", 1),
        ("[exit code: 5]\nwas printed\n", "[exit code: 5]\nwas printed\n", 0),
        ("[stderr]\nno\n[sandbox: file access denied under x mode]\n[exit code: 2]", "no\n", 2),
        ("end\n[exit code: 3]\n\n(Omitted. Full formatted result stored at: /x.)", "end\n", 3),
        (f"bye\n[shell exited: code 4]\n{RESET}", "bye\n", 4),
    ],
)
def test_a_result_is_read_without_the_clients_wording(result, output, code):
    assert ran(result).run == sdk.ShellRun(command="make", output=output, exit_code=code)


@pytest.mark.parametrize(
    "result",
    [
        "started background job bash-1",
        "half\n[timed out after 100ms]\n[exit code: 1]",
        "half\n[killed by signal: SIGKILL]",
        f"Your command timed out after 9 seconds or experienced an OOM error.\nhalf\n{RESET}",
    ],
)
def test_a_command_that_did_not_run_to_its_end_is_no_moment(result):
    assert ran(result) == sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def test_a_refused_command_is_no_moment():
    assert ran("Error: denied", isError=True) == sdk.Skipped(sdk.SkipReason.IRRELEVANT)


@pytest.mark.parametrize("block", [{"isError": False}, {}])
def test_a_result_whose_text_an_earlier_transport_left_out_is_not_taken_for_a_success(block):
    prompt = {"id": "m", "source": {"kind": "user"}, "content": [{"type": "text", "text": "Go"}]}
    logged = {
        "turn/start": {"turn": 1},
        "user/message": prompt,
        "tool/call": {"name": "bash", "callId": "c", "arguments": {"command": "make"}},
        "tool/result": {"message": {"source": {"kind": "tool", "callId": "c"}, "content": [block]}},
    }
    events = [{"type": kind, "time": 1, "data": data} for kind, data in logged.items()]

    [turn] = decode("exit", events=events).turns

    assert (turn.user, turn.steps) == ("Go", ())
