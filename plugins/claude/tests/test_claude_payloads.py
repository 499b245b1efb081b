import json

import pytest

from memorax import sdk
from memorax_claude import plugin


def decode(event, **fields):
    common = {"session_id": "s1", "transcript_path": "/t.jsonl", "cwd": "/p", "prompt_id": "a"}
    return plugin.memorax_decode(json.dumps({"hook_event_name": event} | common | fields).encode())


@pytest.mark.parametrize("source", ["startup", "resume", "fork", "clear", "compact"])
def test_only_a_compaction_clears_the_context_of_a_session(source):
    expected = sdk.ContextCleared if source == "compact" else sdk.SessionStarted

    assert type(decode("SessionStart", source=source)) is expected


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_payloads_from_trae_are_not_ours(event):
    payload = {"hook_event_name": event, "session_id": "t", "cwd": "/p", "workspace_roots": ["/p"]}

    decoded = plugin.memorax_decode(json.dumps(payload).encode())

    assert decoded == sdk.Skipped(sdk.SkipReason.IRRELEVANT)


@pytest.mark.parametrize(
    ("event", "fields", "reason"),
    [
        ("Stop", {"session_id": ""}, "missing_identity"),
        ("Stop", {"agent_id": "child"}, "subagent"),
        ("Notification", {}, "irrelevant"),
        ("UserPromptSubmit", {"prompt": "<task-notification>\n<task-id>1"}, "irrelevant"),
    ],
)
def test_a_skipped_payload_has_a_reason(event, fields, reason):
    assert decode(event, **fields) == sdk.Skipped(sdk.SkipReason(reason))


def test_recall_is_asked_for_the_typed_words_alone():
    prompt = "<ide_opened_file>The user opened a.py</ide_opened_file>\nWhy?"

    assert decode("UserPromptSubmit", prompt=prompt).prompt == "Why?"


def test_a_stop_keeps_no_text_of_the_answer():
    event = decode("Stop", last_assistant_message="hunter2 \ud83d")

    assert event.clue
    assert "hunter2" not in repr(event)


@pytest.mark.parametrize("payload", [b"", b"[]", b"{}", b'{"hook_event_name": 1}', b"\xff"])
def test_a_malformed_payload_is_unreadable(payload):
    with pytest.raises(sdk.Unreadable):
        plugin.memorax_decode(payload)
