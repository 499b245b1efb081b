import json

from memorax import sdk
from memorax_codebuddy import plugin


def test_the_recorded_tool_hooks_give_commands_and_files():
    hooks = (plugin.memorax_samples().folder / "commands/hooks.jsonl").read_bytes().splitlines()

    moments = [e for e in map(plugin.memorax_decode, hooks) if isinstance(e, sdk.Moment)]

    failed, without_stderr, passed, written, read, in_child = moments
    runs = [each.run for each in (failed, without_stderr, passed, in_child)]
    assert [(run.output, run.exit_code) for run in runs] == [
        ("broken\n", 3),
        ("only-out\n", 2),
        ("", 0),
        ("child\n", 4),
    ]
    assert written.files == read.files == ("/home/dev/project/n.md",)
    assert [bool(each.agent) for each in moments] == [False] * 5 + [True]
    assert {(each.session, each.hook) for each in moments} == {(failed.session, "PostToolUse")}


def test_of_a_long_output_the_preview_is_read():
    error = (
        "<persisted-output>\nOutput too large (164.9KB). Full output saved to: /x.txt\n\n"
        "Preview (first 2048 bytes):\nCommand: seq 30000; exit 1\nStdout: 1\n2\n...\n"
        "</persisted-output>"
    )
    payload = {
        "hook_event_name": "PostToolUse",
        "session_id": "s",
        "transcript_path": "/t.jsonl",
        "tool_name": "Bash",
        "tool_input": {"command": "seq 30000; exit 1"},
        "tool_response": {"exitCode": 1, "is_error": True, "error": error},
    }

    run = plugin.memorax_decode(json.dumps(payload).encode()).run

    assert (run.output, run.exit_code) == ("1\n2\n", 1)
