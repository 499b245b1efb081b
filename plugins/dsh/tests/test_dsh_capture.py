import json

import pytest
import zstandard

from memorax import sdk
from memorax_dsh import plugin

SAMPLES = plugin.memorax_samples().folder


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
    record.parent.mkdir(parents=True)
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
def test_a_torn_end_costs_only_the_last_turn(client, name, pack):
    whole = lines("multi-turn")
    end = max(index for index, line in enumerate(whole) if b'"turn/end"' in line)
    save(client, pack(whole[: end + 1])[:-9], name)

    assert imported(client) == original(client, "multi-turn")[:2]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("session.jsonl", b""),
        ("session.jsonl.zstd", b"not compressed"),
        ("session.jsonl", b'{"type": "session", "version": 1, "id": "newer"}\n'),
    ],
)
def test_a_damaged_file_is_reported_beside_the_others(client, name, data):
    record = save(client, data, name, session="a")
    save(client, b"".join(lines("plain")), session="b")

    damaged, sound = plugin.memorax_sessions(client, None)

    assert (type(damaged), damaged.record) == (sdk.Damaged, record)
    assert isinstance(sound, sdk.PastSession)


def test_a_damaged_line_is_named(client):
    header, *rest = lines("plain")
    save(client, b"".join([header, b"{oops\n", *rest]))

    with pytest.raises(sdk.Unreadable, match="line 2"):
        imported(client)


def test_a_turn_with_a_gap_is_left_out(client):
    whole = lines("multi-turn")
    whole.remove(next(line for line in whole if b'"step/end"' in line))
    save(client, b"".join(whole))

    assert imported(client) == original(client, "multi-turn")[1:]


@pytest.mark.parametrize("reason", [b"max-tokens", b"interrupted", b"blocked", b"from-a-plugin"])
def test_only_a_completed_turn_counts(client, reason):
    save(client, changed("plain", b"completed", reason))

    assert imported(client) == []


def test_a_turn_that_a_background_subagent_started_is_left_out(client):
    save(client, changed("plain", b'"kind":"user"', b'"kind":"subagent-settled"'))

    assert imported(client) == []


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
