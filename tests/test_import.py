import json

import pytest

from memorax.capture.import_file import read_records
from memorax.settings.errors import MemoraxError
from memorax.text.dates import parse_date
from tests.support.repository import Repo

LINES = [
    {
        "id": 'it\'s "a"',
        "session": "s",
        "created_at": "2026-03-01T14:30:00Z",
        "text": "café ★\u2028設定",
    },
    {"id": "b", "created_at": "2026-02-01", "user": "why?", "assistant": "so", "files": ["a.py"]},
    {"text": "only text"},
]
CLEAN = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in LINES)


def read(tmp_path, content):
    path = tmp_path / "memories.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_records(path, own_scopes=False)


def test_import_keeps_ids_and_is_idempotent_and_export_is_oldest_first(memorax):
    assert memorax.import_lines(LINES)["stored"] == 3
    assert memorax.call("progress", scopes=[memorax.json("status")["scope"]["id"]]) == {
        "missing_vectors": 0
    }
    exported = memorax.export()

    assert [record["id"] for record in exported][:2] == ["b", LINES[0]["id"]]
    assert exported[1]["text"] == LINES[0]["text"]
    assert (
        memorax.import_lines(LINES)["unchanged"] == memorax.import_lines(exported)["unchanged"] == 3
    )
    assert memorax.export() == exported


def test_another_text_under_a_known_id_keeps_the_earlier_in_its_history(memorax):
    memorax.import_lines(LINES[:1])

    assert memorax.import_lines([{**LINES[0], "text": "changed"}])["replaced"] == 1

    [record] = memorax.export()
    assert (record["text"], record["history"][0]["text"]) == ("changed", LINES[0]["text"])


@pytest.mark.slow
def test_f23_all_scopes_move_to_another_home_and_another_path(memorax, fresh, tmp_path):
    remote = f"https://git.example.com/{tmp_path.name}.git"
    here = Repo.create(tmp_path / "here", remote)
    memorax.import_lines(LINES, cwd=here.path)
    memorax.add("of another project")
    project = memorax.export(cwd=here.path)
    assert len(project) == 3

    fresh.import_lines(project + memorax.export(), "--all")

    assert fresh.export(cwd=Repo.create(tmp_path / "there", remote).path) == project
    assert fresh.texts() == ["of another project"]
    assert len(fresh.export("--all")) == 4


def test_a_bad_line_is_named_and_nothing_is_imported(memorax, tmp_path):
    path = tmp_path / "bad.jsonl"
    path.write_text(CLEAN * 100 + "\n{oops\n")

    assert "line 302: not valid JSON" in memorax.run("import", path, status=1).stderr
    assert memorax.texts() == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[1]", "one JSON object"),
        ('{"id": "x"}', 'no "text"'),
        ('{"text": 5}', "expected str"),
        ('{"text": "x", "files": [1]}', "files"),
        ('{"text": "x", "created_at": "01/02/2026"}', "more than one day"),
        ('{"text": "x", "created_at": "March 2026"}', "more than one day"),
        ('{"text": "x", "created_at": "1 March 2026 4pm CST"}', "time zone"),
        ('{"text": "x", "created_at": "soon"}', "not a date"),
        ('{"id": "b", "text": "other"}', "line 2 has the id"),
        (json.dumps({"text": "x" * 1_000_001}), "1000000"),
    ],
    ids=lambda value: value[:50],
)
def test_the_cause_of_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(MemoraxError, match=f"line 4: .*{cause}"):
        read(tmp_path, CLEAN + line)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.rstrip(),
        CLEAN.replace('"only text"', '"only text", "id": null, "files": null, "extra": 1'),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, CLEAN)


def test_a_file_that_is_not_utf8_is_named(tmp_path):
    with pytest.raises(MemoraxError, match="not UTF-8"):
        read(tmp_path, CLEAN.encode("utf-16"))


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-25 14:30",
        "2026/03/25 15:30:00 +0100",
        "25.03.2026 14:30",
        "3/25/2026 2:30 PM",
        "25/03/2026 14:30",
        "March 25, 2026 14:30 UTC",
        "Wed, 25 Mar 2026 14:30:00 GMT",
        "Wed Mar 25 2026 15:30:00 GMT+0100 (Central European Standard Time)",
        1774449000,
        "1774449000000",
    ],
)
def test_dates_are_read_in_other_spellings(spelling):
    assert parse_date(spelling).isoformat() == "2026-03-25T14:30:00+00:00"


def test_commits_are_imported_with_their_files(memorax, repo):
    repo.commit("Empty")
    message = "Retry on 503\n\nThe gateway restarts nightly.\n\nSigned-off-by: A <a@example.com>"
    commit = repo.commit(message, {"src/é retry.py": "", "b.py": ""})

    assert memorax.json("import", "--git")["stored"] == 3
    assert memorax.json("import", "--git")["stored"] == 0

    best = memorax.search("why do we retry?")[0]
    assert best["id"] == commit[:12]
    assert best["text"] == "Retry on 503\n\nThe gateway restarts nightly."
    assert best["files"] == ["b.py", "src/é retry.py"]


def test_importing_commits_needs_a_repository_but_no_commit(memorax, tmp_path):
    assert (
        "not in a git repository" in memorax.run("import", "--git", cwd=tmp_path, status=1).stderr
    )
    Repo(tmp_path).git("init")
    assert memorax.json("import", "--git", cwd=tmp_path)["stored"] == 0


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_file_that_is_no_record_of_the_client_is_named(memorax, tmp_path, client):
    path = tmp_path / "other.jsonl"
    path.write_text(CLEAN)

    assert str(path) in memorax.run("import", "--client", client, path, status=1).stderr
