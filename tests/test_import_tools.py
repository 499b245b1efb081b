"""`memorax import --from`, for the memories of other tools."""

import contextlib
import json
import re
import sqlite3
import uuid

import pytest

from memorax.importers import claude_mem
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo
from tests.test_import_markdown import QUESTION, RULE

WHEN = "2025-02-03T04:05:06"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("has_transcript", [True, False])
def test_claude_codes_memory_goes_to_its_project_and_is_not_told_to_it(
    memorax, tmp_path, has_transcript
):
    project = Repo.create(tmp_path / "my_shop.v2").path
    folder = memorax.user_home / ".claude/projects" / re.sub(r"[\W_]", "-", str(project))
    front = "---\nname: rounding\ndescription: Totals: how\nmetadata:\n  type: project\n---\n"
    index = "# Memory\n- [Rounding](rounding.md) — half up\n"
    Repo(folder).write({"memory/rounding.md": f"{front}{RULE}\n", "memory/MEMORY.md": index})
    if has_transcript:
        Repo(folder).write({"a.jsonl": "{}\n" + json.dumps({"cwd": str(project / "src")})})
    before = snapshot(folder)

    memorax.run("import", "--from", "claude-memory", folder)

    (line,) = memorax.export(cwd=project)
    assert (line["text"], line["data"]["type"]) == (f"Totals: how\n{RULE}", "project")
    assert "written by a model" in memorax.call("recall", project, prompt=QUESTION)["context"]
    assert ClaudeSession(memorax, project).ask(QUESTION) == ""
    assert snapshot(folder) == before


def claude_mem_tables(project):
    common = {"memory_session_id": "m", "created_at": f"{WHEN}Z", "prompt_number": 1}
    common["project"] = f"{project}/worktree"
    observation = {**common, "title": "Rounding", "narrative": RULE, "facts": '["Half up"]'}
    prompt = {"content_session_id": "c", "created_at": f"{WHEN}Z"}
    return {
        "observations": [
            {"id": 1, "type": "decision", **observation, "files_modified": '["money.py"]'},
            {"id": 2, "type": "sensitive", **observation, "files_modified": None},
        ],
        "summaries": [{"id": 1, **common, "learned": "Floats drift", "notes": None}],
        "prompts": [
            {"id": 1, **prompt, "prompt_number": 1, "prompt_text": "fix the totals"},
            {"id": 2, **prompt, "prompt_number": 2, "prompt_text": "and the tax"},
        ],
        "sessions": [{"content_session_id": "c", "memory_session_id": "m", "project": project}],
    }


def claude_mem_database(folder, project):
    names = ("observations", "session_summaries", "user_prompts", "sdk_sessions")
    folder.mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(folder / "claude-mem.db")) as database, database:
        database.execute("PRAGMA journal_mode=WAL")
        for table, rows in zip(names, claude_mem_tables(project).values(), strict=True):
            database.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
            cells = ", ".join(f":{name}" for name in rows[0])
            database.executemany(f"INSERT INTO {table} VALUES ({cells})", rows)
    return folder


def test_claude_mems_database_and_export_give_the_same_memories(memorax, tmp_path):
    project = Repo.create(tmp_path / uuid.uuid4().hex).path
    folder = claude_mem_database(tmp_path / "data", project.name)
    (folder / "export.json").write_text(json.dumps(claude_mem_tables(project.name)))
    before, where = snapshot(folder), {"cwd": project, "env": {"CLAUDE_MEM_DATA_DIR": str(folder)}}

    assert "sensitive" in memorax.run("import", "--from", "claude-mem", **where).stderr
    again = memorax.json("import", "--from", "claude-mem", folder / "export.json", **where)

    fact, turn, prompt = memorax.export(cwd=project)
    assert (fact["text"], fact["files"]) == (f"Rounding\n{RULE}\n- Half up", ["money.py"])
    assert (turn["user"], turn["assistant"]) == ("fix the totals", "Learned: Floats drift")
    assert (prompt["user"], prompt["outcome"]) == ("and the tax", "unfinished")
    assert [line["notes"].get("by_model") for line in (fact, turn, prompt)] == [True, True, None]
    assert fact["created_at"].startswith(WHEN)
    assert again["unchanged"] == 3
    assert snapshot(folder) == before


def test_claude_mems_prompts_stay_with_their_projects_under_older_column_names(tmp_path):
    first, second = (json.dumps(claude_mem_tables(name)) for name in ("shop", "secret"))
    second = second.replace('"c"', '"d"').replace('"m"', '"n"').replace("fix the", "hide the")
    both = json.dumps(
        {key: rows + json.loads(second)[key] for key, rows in json.loads(first).items()}
    )
    older = both.replace("content_session", "claude_session").replace(
        "memory_session", "sdk_session"
    )
    (tmp_path / "export.json").write_text(older)

    shop, secret, _ = claude_mem.read(tmp_path / "export.json")

    assert [each.user for each in shop.records] == ["", "fix the totals", "and the tax"]
    assert [each.user for each in secret.records] == ["", "hide the totals", "and the tax"]


def test_a_name_that_fits_two_projects_is_never_guessed(memorax, tmp_path):
    name = uuid.uuid4().hex
    mine, theirs = (Repo.create(tmp_path / owner / name).path for owner in ("mine", "theirs"))
    memorax.run("rules", "add", "--path", theirs.parent, "--sealed")
    command = ("import", "--from", "claude-mem", str(claude_mem_database(tmp_path / "data", name)))

    refused = memorax.run(*command, cwd=mine, status=1).stderr
    assert str(mine) in refused
    assert str(theirs) in refused
    assert memorax.texts(mine) == []

    assert "Imported 3" in memorax.run_typing(f"nowhere\n{theirs}\n".encode(), *command)
    assert memorax.json(*command, f"--project={name}={theirs}")["unchanged"] == 3
    assert memorax.texts(mine) == []


@pytest.mark.parametrize("shape", [lambda items: {"results": items}, list])
def test_mem0s_results_keep_their_dates_and_follow_their_ids(memorax, tmp_path, shape):
    file = tmp_path / "mem0.json"
    for text in ("Prefers tea", "Prefers coffee"):
        item = {"id": "a", "memory": text, "metadata": None, "created_at": f"{WHEN}+00:00"}
        file.write_text(json.dumps(shape([item, {"id": "b", "memory": RULE, "created_at": None}])))
        memorax.run("import", "--from", "mem0", file)

    first, second = memorax.export()
    assert (first["text"], second["text"]) == ("Prefers coffee", RULE)
    assert first["created_at"].startswith(WHEN)
    assert "written by a model" in memorax.search(QUESTION)[0]["remarks"]


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        ("mem0", "{'results': []}", "line 1"),
        ("mem0", '{"memories": []}', '"results"'),
        ("mem0", '[{"memory": "a"}, {"id": "b"}]', "item 2"),
        ("mem0", '[{"memory": "a", "created_at": "01/02/2024"}]', "more than one day"),
        ("claude-mem", '{"results": []}', "observations"),
        ("claude-mem", "SQLite format 3\0 and no more", "not a database"),
    ],
)
def test_a_file_of_another_shape_is_refused_with_the_cause(memorax, tmp_path, kind, content, cause):
    (tmp_path / "file").write_text(content)

    assert cause in memorax.run("import", "--from", kind, tmp_path / "file", status=1).stderr
    assert memorax.texts() == []


def test_a_json_array_is_imported_like_its_lines(memorax, tmp_path):
    items, file = [{"text": "one"}, {"user": "two?", "assistant": "Two."}], tmp_path / "array.json"
    file.write_text(json.dumps([*items, "three"], indent=2))
    assert "item 3" in memorax.run("import", file, status=1).stderr

    file.write_text(json.dumps(items, indent=2), "utf-8-sig")

    assert memorax.json("import", file)["stored"] == 2
    assert memorax.import_lines(items)["unchanged"] == 2
