import json
import sqlite3
import time

import pytest

from memorax import sdk
from memorax_opencode import plugin

EXPORT = plugin.memorax_samples().folder / "conversation/export.json"
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id, directory, revert, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, data);
"""


@pytest.fixture
def path(home):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def database(path):
    """Stays open, so that all rows are still in the write-ahead log."""
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(SCHEMA)
    yield database
    database.close()


def add_copy(database, session, *, parent=None, undone_from=None):
    """Store the sample under new ids, as a fork does."""
    messages = json.loads(EXPORT.read_text("utf-8").replace("msg_", f"msg_{session}"))["messages"]
    revert = undone_from and json.dumps({"messageID": messages[undone_from]["info"]["id"]})
    database.execute(
        "INSERT INTO session VALUES (?, ?, '/app', ?, 1, 2)", [session, parent, revert]
    )
    for message in reversed(messages):
        info = message["info"]
        name = info.pop("id")
        row = name, session, info["time"]["created"], json.dumps(info)
        database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
        for part in message["parts"]:
            row = part.pop("id"), name, json.dumps(part)
            database.execute("INSERT INTO part VALUES (?, ?, ?)", row)


def histories(record=None):
    return {s.id: plugin.memorax_history(s) for s in plugin.memorax_sessions(record)}


def test_the_database_gives_a_fork_the_same_turns_and_a_subagent_none(database):
    add_copy(database, "first")
    add_copy(database, "fork")
    add_copy(database, "child", parent="first")
    [exported] = histories(EXPORT).values()

    assert len(exported) == 2
    assert histories() == {"first": exported, "fork": exported}


def test_an_undone_turn_is_left_out(database):
    add_copy(database, "first", undone_from=2)

    kept, undone = histories()["first"]

    assert kept.assistant == "Use Decimal for totals."
    assert undone == sdk.Skipped(sdk.SkipReason.ROLLED_BACK)


@pytest.mark.parametrize("row", [0, 1], ids=["prompt", "answer"])
@pytest.mark.parametrize(("table", "key"), [("message", "id"), ("part", "message_id")])
@pytest.mark.parametrize("data", ["'{'", "NULL", "CAST(x'ff' AS TEXT)"])
def test_a_damaged_row_costs_only_its_turn(database, row, table, key, data):
    add_copy(database, "first")
    _, second = histories()["first"]
    [name] = database.execute("SELECT id FROM message ORDER BY time_created").fetchall()[row]
    database.execute(f"UPDATE {table} SET data = {data} WHERE {key} = ?", [name])

    assert histories()["first"] == [sdk.Skipped(sdk.SkipReason.DAMAGED), second]


def test_the_columns_of_other_versions_are_read_if_they_are_there(database):
    add_copy(database, "first")
    rules = json.dumps([{"permission": "question", "pattern": "*", "action": "deny"}])
    database.executescript(f"""
        ALTER TABLE session DROP COLUMN revert;
        ALTER TABLE session ADD COLUMN version DEFAULT '1.19.5';
        ALTER TABLE session ADD COLUMN permission DEFAULT '{rules}';
    """)

    [session] = plugin.memorax_sessions(None)

    assert session.version == "1.19.5"
    assert [turn.headless for turn in plugin.memorax_history(session)] == [True, True]


@pytest.mark.parametrize(("age", "kind"), [(60, sdk.Skipped), (86400, sdk.Turn)])
def test_a_turn_that_may_still_be_running_waits_for_a_later_import(tmp_path, age, kind):
    export = json.loads(EXPORT.read_text("utf-8"))
    del export["messages"][1:]
    export["messages"][0]["info"]["time"]["created"] = round((time.time() - age) * 1000)
    (tmp_path / "export.json").write_text(json.dumps(export))

    [[found]] = histories(tmp_path / "export.json").values()

    assert type(found) is kind


def test_a_damaged_database_does_not_hide_another_channels(database, path):
    add_copy(database, "first")
    path.with_name("opencode-dev.db").write_text("garbled " * 100)

    assert [type(s) for s in plugin.memorax_sessions(None)] == [sdk.PastSession, sdk.Damaged]


@pytest.mark.parametrize(("name", "count"), [("opencode.db", 1), (":memory:", 0), ("none.db", 0)])
def test_the_environment_chooses_the_database(database, monkeypatch, name, count):
    add_copy(database, "first")
    monkeypatch.setenv("OPENCODE_DB", name)

    assert len(histories()) == count


def test_a_database_named_by_path_is_not_poured_into_one_scope(database, path):
    add_copy(database, "first")

    [refused] = plugin.memorax_sessions(path)

    assert "OPENCODE_DB" in refused.cause


@pytest.mark.parametrize("content", ["", "[]", '{"info": {}, "messages": []}'])
def test_another_file_is_reported(tmp_path, content):
    (tmp_path / "other.json").write_text(content)

    [damaged] = plugin.memorax_sessions(tmp_path / "other.json")

    assert "opencode export" in damaged.cause
