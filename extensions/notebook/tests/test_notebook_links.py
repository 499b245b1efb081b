"""Links, and what is known about a file, a symbol or a memory."""

import pytest

from memorax.settings.errors import MemoraxError

MONEY = "def convert(x):\n    return x\n\n\ndef total(x):\n    return x\n"


@pytest.fixture(autouse=True)
def _code(repo):
    repo.write({"billing/money.py": MONEY})


def test_related_gives_every_kind_about_a_path_and_what_those_link_to(notebook, memorax, repo):
    files = ["billing/money.py"]
    turn = {"id": "turn", "user": "Why Decimal?", "assistant": "Floats drift.", "files": files}
    commit = {"id": "commit", "kind": "commit", "text": "Round half up", "files": files}
    memorax.call("import-records", records=[turn, commit])
    fact, law = memorax.add("Amounts are cents", files=files), notebook.note("What the law asks")
    task = notebook.task("Speed up", "--file", "money.py", cwd=repo.path / "billing")
    notebook("link", fact, law, "--as", "Explained By")
    notebook.note("Unrelated")

    found = notebook("related", "../billing/money.py", cwd=repo.path / "billing")["results"]

    ways = {each["id"]: each["via"] for each in found}
    assert ways == {task: None, fact: None, law: fact, "turn": None, "commit": None}
    assert set(notebook.ids("related", "billing")) == set(ways)
    assert f"  explained_by {law}" in notebook.text("related", "billing/money.py")
    assert notebook.ids("related", law) == [fact]


def test_a_link_to_a_symbol_is_about_that_symbol_and_its_file_until_it_is_removed(notebook):
    note = notebook.note("It rounds half up")
    notebook("link", note, "billing/money.py:Money::convert")

    for subject in (
        "billing/money.py",
        "billing/money.py:convert",
        "billing/money.py:Money.convert",
    ):
        assert notebook.ids("related", subject) == [note]
    assert notebook.ids("related", "billing/money.py:total") == []
    assert notebook.ids("related", "README.md:convert") == []

    notebook("link", note, "billing/money.py:Money.convert", "--remove")
    assert notebook.ids("related", "billing/money.py") == []


def test_search_follows_links_one_step_either_way_within_its_filters(notebook):
    task = notebook.task("Renew the TLS certificate")
    note = notebook.note("Marguerite waters office plants")
    further = notebook.note("Lunch is at noon")
    assert notebook.found("TLS certificate") == [task]

    notebook("link", task, note)
    notebook("link", note, further)

    assert notebook.found("TLS certificate") == [task, note]
    assert notebook.found("lunch noon") == [further, note]
    assert notebook.found("TLS certificate", kind="task") == [task]


@pytest.mark.parametrize("erase", [False, True])
def test_a_link_to_a_forgotten_memory_vanishes_and_can_still_be_removed(notebook, memorax, erase):
    blocker = notebook.task("Marguerite has to agree")
    task = notebook.task("Renew the TLS certificate", "--blocked-by", blocker)

    memorax.call("forget", ids=[blocker], erase=erase)

    assert blocker not in str(notebook("task", "show", task)) + notebook.text("task", "show", task)
    assert notebook.ids("related", task) == []
    assert notebook.ids("task", "list", "--status", "ready") == notebook.found("TLS") == [task]
    with pytest.raises(MemoraxError, match=r"forgotten|no memory"):
        notebook("link", task, blocker)
    assert notebook("link", task, blocker[:8], "--remove")["revision"] == 2


def test_a_new_link_leaves_a_stale_memory_stale(notebook, memorax, repo):
    fact = memorax.add("`convert` rounds half up", files=["billing/money.py"])
    repo.write({"billing/money.py": "pass\n"})

    notebook("link", fact, "README.md")

    assert memorax.search("rounds half up")[0]["stale"]


def test_tidy_keeps_a_duplicate_that_is_linked_to(notebook, memorax):
    older = memorax.add("Use pnpm.")
    memorax.add("use pnpm")
    assert memorax.call("tidy", dry_run=True)["duplicates"] == [older]

    notebook("link", notebook.note("Tooling"), older)

    assert memorax.call("tidy")["duplicates"] == []


def test_what_cannot_be_linked_is_refused(notebook):
    note = notebook.note("A note")

    for cause, arguments in {
        "itself": [note],
        "no file": ["billing/monye.py"],
        "no name": ["billing/money.py:12"],
        "no relation": ["README.md", "--as", "a/b"],
        "two tasks": [notebook.task("A task"), "--as", "blocked_by"],
        "no such link": ["README.md", "--remove"],
    }.items():
        with pytest.raises(MemoraxError, match=cause):
            notebook("link", note, *arguments)

    assert notebook("note", "show", note)["revision"] == 1
