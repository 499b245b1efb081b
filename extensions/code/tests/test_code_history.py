import pytest

from extensions.code.tests.analysed import names, workspace_of
from memorax import sdk
from memorax_code.analysis.history import changes, history
from memorax_code.analysis.past import as_of
from tests.support.repository import Repo

PARSE = """\
def parse(text):
    words = [word.strip() for word in text.split(",")]
    return sorted(set(words))
"""
OTHER = "def other():\n    return 1\n"


def told(repo, symbol, files=None):
    rows = history(workspace_of(repo.path, files), symbol)["results"]
    return [(row["subject"], row["change"]) for row in rows]


def test_history_follows_renames_and_moves_and_skips_neighbours(repo):
    repo.commit("Add", {"a.py": PARSE + OTHER})
    repo.commit("Neighbour", {"a.py": OTHER.replace("1", "2") + PARSE})
    edited = PARSE.replace("sorted", "list")
    repo.commit("Edit", {"a.py": OTHER + edited})
    repo.git("mv", "a.py", "b [1].py")
    repo.commit("Move the file")
    renamed = edited.replace("parse", "read")
    repo.commit("Rename", {"b [1].py": OTHER + renamed})
    repo.commit("Split", {"b [1].py": OTHER, "c.py": "import os\n" * 30 + renamed})

    assert told(repo, "read", {"c.py": "@cache\n" + renamed}) == [
        (None, "modified"),
        ("Split", "moved"),
        ("Rename", "renamed"),
        ("Move the file", "moved"),
        ("Edit", "modified"),
        ("Add", "added"),
    ]


def test_history_follows_an_uncommitted_move(repo):
    repo.commit("Add", {"a.py": PARSE})
    (repo.path / "a.py").rename(repo.path / "b.py")

    assert told(repo, "parse") == [(None, "moved"), ("Add", "added")]
    assert told(repo, "other", {"c.py": OTHER}) == [(None, "added")]


def test_a_copy_has_no_past_and_a_root_commit_is_the_end(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init")
    repo.commit("Add", {"a.py": PARSE})
    repo.commit("Copy", {"a.py": PARSE + OTHER, "b.py": PARSE})

    assert told(repo, "b.py:parse") == [("Copy", "added")]
    assert told(repo, "a.py:parse") == [("Add", "added")]


def test_history_names_what_is_missing(tmp_path):
    workspace = workspace_of(tmp_path, {"a.py": PARSE})
    with pytest.raises(sdk.Refusal, match="not a git repository"):
        history(workspace, "parse")
    Repo(tmp_path).git("init")
    with pytest.raises(sdk.Refusal, match="no commits yet"):
        changes(workspace, "HEAD")


def test_changes_rank_what_is_relied_on_first(repo):
    users = "from a import parse\ndef one(): parse(1)\ndef two(): parse(2)\n"
    base = repo.commit("Add", {"a.py": OTHER + PARSE, "b.py": users})
    repo.commit("Edit", {"a.py": OTHER.replace("1", "2") + PARSE.replace("sorted", "list")})
    workspace = workspace_of(repo.path, {"c.py": "def new(): ...\n"})

    assert names(changes(workspace, base)["results"]) == ["parse", "other", "new"]
    for date in ("2001-01-01", "2 weeks ago", "yesterday"):
        assert {row["change"] for row in changes(workspace, date)["results"]} == {"added"}


def test_questions_are_answered_as_of_a_commit(repo):
    use = "from a import parse\ndef use(): parse(1)\n"
    old = repo.commit("Add", {"a.py": PARSE, "b.py": use})
    repo.commit("Replace", {"a.py": OTHER, "c.py": "def later(): ...\n"})
    workspace = workspace_of(repo.path)

    past = as_of(workspace, old, "history", symbol="parse")

    assert (past["source"], past["as_of"]) == (PARSE.rstrip(), old)
    assert names(as_of(workspace, "HEAD~", "callers", symbol="parse")["results"]) == ["use"]
    assert names(as_of(workspace, "today", "outline", file="a.py")["results"]) == ["other"]
    with pytest.raises(sdk.Refusal, match="nothing is defined"):
        as_of(workspace, old, "history", symbol="later")
    with pytest.raises(sdk.Refusal, match="no commit as early"):
        as_of(workspace, "2001-01-01", "history", symbol="parse")
