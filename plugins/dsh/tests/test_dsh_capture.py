import json
import time

import pytest
import zstandard

from memorax import sdk
from memorax_dsh import plugin

SAMPLES = plugin.memorax_samples().folder
DAMAGED = sdk.Skipped(sdk.SkipReason.DAMAGED)


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path))
    [client] = plugin.memorax_clients()
    return client


def lines(sample, name="session.jsonl"):
    return (SAMPLES / sample / name).read_bytes().splitlines(keepends=True)


def frames(parts):
    return b"".join(map(zstandard.compress, parts))


def save(client, data, name="session.jsonl", session="one"):
    record = client.config_home / "sessions" / "--project--" / session / name
    record.parent.mkdir(parents=True, exist_ok=True)
    record.write_bytes(data)
    return record


def imported(client, record=None):
    sessions = plugin.memorax_sessions(client, record)
    return [turn for session in sessions for turn in plugin.memorax_history(session)]


def original(client, sample):
    return imported(client, SAMPLES / sample / "session.jsonl")


def changed(sample, old, new):
    data = b"".join(lines(sample))
    assert old in data
    return data.replace(old, new)


def test_the_history_holds_plain_files_and_files_of_many_frames(client):
    save(client, frames(lines("multi-turn")), "session.jsonl.zstd", session="a")
    save(client, b"".join(lines("plain")), session="b")

    assert imported(client) == original(client, "multi-turn") + original(client, "plain")
    assert len(imported(client)) == 4


@pytest.mark.parametrize(
    ("name", "pack"), [("session.jsonl", b"".join), ("session.jsonl.zstd", frames)]
)
def test_a_torn_end_leaves_the_last_turn_unfinished(client, name, pack):
    whole = lines("multi-turn")
    end = max(index for index, line in enumerate(whole) if b'"turn/end"' in line)
    save(client, pack(whole[: end + 1])[:-9], name)

    *finished, last = imported(client)

    assert finished == original(client, "multi-turn")[:2]
    assert (last.user[:10], last.assistant, last.unfinished) == ("Two things", "", True)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("session.jsonl", b""),
        ("session.jsonl.zstd", b"not compressed"),
        ("session.jsonl", b'{"type": "message", "id": "another format"}\n'),
    ],
)
def test_a_damaged_file_is_reported_beside_the_others(client, name, data):
    record = save(client, data, name, session="a")
    save(client, b"".join(lines("plain")), session="b")

    damaged, sound = plugin.memorax_sessions(client, None)

    assert (type(damaged), damaged.record) == (sdk.Damaged, record)
    assert isinstance(sound, sdk.PastSession)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda line: zstandard.compress(line[:20] + b"\n"), id="line"),
        pytest.param(lambda line: zstandard.compress(line)[:-9], id="torn frame"),
        pytest.param(lambda line: zstandard.FRAME_HEADER + b"\xff" * 40, id="garbled frame"),
    ],
)
def test_damage_costs_only_its_turn(client, damage):
    whole = lines("multi-turn")
    at = next(index for index, line in enumerate(whole) if b'"assistant/message"' in line)
    data = frames(whole[:at]) + damage(whole[at]) + frames(whole[at + 1 :])
    save(client, data, "session.jsonl.zstd")

    assert imported(client) == [DAMAGED, *original(client, "multi-turn")[1:]]


def test_a_turn_with_a_gap_is_left_out(client):
    whole = lines("multi-turn")
    whole.remove(next(line for line in whole if b'"step/end"' in line))
    save(client, b"".join(whole))

    assert imported(client) == [DAMAGED, *original(client, "multi-turn")[1:]]


@pytest.mark.parametrize("reason", [b"aborted", b"interrupted", b"blocked", b"from-a-plugin"])
def test_a_turn_that_ends_for_another_reason_is_unfinished(client, reason):
    save(client, changed("plain", b"completed", reason))

    [turn], [whole] = imported(client), original(client, "plain")

    assert (turn.user, turn.assistant, turn.unfinished) == (whole.user, "", True)


def test_an_answer_cut_at_the_limit_is_an_answer(client):
    save(client, changed("plain", b"completed", b"max-tokens"))

    assert imported(client) == original(client, "plain")


def test_a_follow_up_that_fails_leaves_the_answers_before_it(client):
    save(client, changed("sent-back", b"max-tokens", b"error"))

    assert [turn.assistant for turn in imported(client)] == [
        "The locales are Icelandic,\n\nMaltese and Welsh."
    ]


def test_partial_text_from_the_first_transport_is_no_answer():
    payload = json.loads(lines("interrupted", "hooks.jsonl")[2])
    start, prompt, context, partial, end = payload["events"]
    payload["events"] = [start, prompt, partial, context, end]

    [turn] = plugin.memorax_decode(json.dumps(payload).encode()).turns

    assert turn.unfinished


def test_a_turn_that_may_still_be_running_waits_for_a_later_import(client):
    header, *rows = map(json.loads, lines("plain"))
    begun = [row | {"time": time.time() * 1000} for row in rows if row["type"] != "turn/end"]
    begun = begun[: next(i for i, row in enumerate(begun) if row["type"] == "assistant/message")]
    save(client, "".join(json.dumps(row) + "\n" for row in (header, *begun)).encode())

    assert imported(client) == [sdk.Skipped(sdk.SkipReason.NO_ANSWER)]


def test_a_turn_that_a_background_subagent_started_is_left_out(client):
    save(client, changed("plain", b'"kind":"user"', b'"kind":"subagent-settled"'))

    assert imported(client) == [sdk.Skipped(sdk.SkipReason.NO_PROMPT)]


def test_only_the_newest_format_of_a_migrated_session_is_read(client):
    save(client, b"".join(lines("plain")), "session.v3.jsonl")
    newer = changed("multi-turn", b'"version":0', b'"version":10')
    save(client, zstandard.compress(newer), "session.v10.jsonl.zstd")

    assert imported(client) == original(client, "multi-turn")


def test_format_4_has_no_wrapper_around_a_tools_result(client):
    rows = list(map(json.loads, lines("decisions")))
    for message in (row["data"]["message"] for row in rows if row["type"] == "tool/result"):
        [wrapper] = message["content"]
        message.update(role="tool", content=wrapper["content"], isError=wrapper["isError"])
    save(client, "".join(json.dumps(row) + "\n" for row in rows).encode())

    [turn] = imported(client)

    assert turn.plans == ("# Retries\n\nSend an idempotency key.",)
    assert turn.user.endswith("stocktake.\n\n[Refused the plan] No polling, please.")
    assert [turn] == original(client, "decisions")


def test_a_newer_fork_marks_the_end_of_its_copies(client):
    header, *rows = map(json.loads, lines("fork"))
    rows[header.pop("seedLength")].update(type="session/end-seed", data={"inherited": True})
    save(client, "".join(json.dumps(row) + "\n" for row in (header, *rows)).encode())

    assert imported(client) == original(client, "fork")


def test_a_subagents_session_is_not_listed(client):
    save(client, changed("plain", b'"delegationDepth":0', b'"delegationDepth":1'))

    assert list(plugin.memorax_sessions(client, None)) == []


def test_a_forks_copy_has_the_id_of_its_original(client):
    save(client, changed("fork", b'"seedLength"', b'"unknown"'))

    assert imported(client) == original(client, "steering") + original(client, "fork")


@pytest.mark.parametrize(
    ("tool", "arguments", "failed", "files"),
    [
        ("write", {"file_path": "a.py"}, False, ("a.py",)),
        ("write", {"file_path": "a.py"}, True, ()),
        ("write", {"file_path": 7}, False, ()),
        ("read", {"file_path": "a.py"}, False, ()),
        ("str_replace_editor", {"command": "insert", "path": "/a.py"}, False, ("/a.py",)),
        ("str_replace_editor", {"command": "view", "path": "/a.py"}, False, ()),
    ],
)
def test_only_successful_edits_name_a_file_in_code_mode(tool, arguments, failed, files):
    payload = json.loads(lines("plain", "hooks.jsonl")[-1])
    data = {"name": tool, "arguments": arguments, "isError": failed}
    payload["events"].insert(-1, {"type": "tool/code-dispatch", "time": 0, "data": data})

    [turn] = plugin.memorax_decode(json.dumps(payload).encode()).turns

    assert turn.files == files


def test_a_compaction_clears_the_context_unless_it_failed():
    payload = next(line for line in lines("compaction", "hooks.jsonl") if b"compaction/end" in line)
    failed = payload.replace(b'"data":{}', b'"data":{"error":"no summary"}')

    assert isinstance(plugin.memorax_decode(payload), sdk.ContextCleared)
    assert isinstance(plugin.memorax_decode(failed), sdk.Skipped)
