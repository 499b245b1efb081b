"""Following a project's commits, and taking imports back."""

import json
from pathlib import Path

import pytest

from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually
from tests.support.repository import Repo


def commit_on(repo, day, message):
    repo.write({f"{day}.txt": message})
    repo.git("add", "--all")
    repo.git("commit", "--message", message, "--date", f"{day}T12:00:00Z")
    return repo.git("rev-parse", "HEAD")[:12]


def arrives(memorax, text, cwd=None):
    memorax.call("search", cwd, query="anything")
    eventually(lambda: text in memorax.texts(cwd), seconds=20)


def let_the_feed_pass(memorax, tmp_path):
    """It reads one work tree at a time, so a later one's commit shows that this one is done."""
    memorax.call("search", query="anything")
    other = Repo.create(tmp_path / "other")
    memorax.run("import", "--git", cwd=other.path)
    other.commit("Later")
    arrives(memorax, "Later", other.path)


def undo(memorax, *args, **where):
    return memorax.json("import", "--undo", *args, "--yes", **where)


def imports(memorax, *args, **where):
    return memorax.json("import", "--list", *args, **where)["imports"]


def test_since_holds_for_the_import_and_for_what_arrives_later(memorax, repo):
    commit_on(repo, "2020-01-01", "Old")
    commit_on(repo, "2021-06-01", "On the day")

    memorax.run("import", "--git", "--since", "1 June 2021")
    commit_on(repo, "2019-01-01", "An old patch")
    commit_on(repo, "2022-01-01", "New")

    arrives(memorax, "New")
    assert memorax.texts() == ["On the day", "New", "Begin"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--git", "--since", "soon"], "'soon' is not a date"),
        (["--missed", "--since", "2026-01-01"], "go with --git"),
        (["--git", "--undo"], "--undo takes only"),
        (["--undo", ""], "--undo takes only"),
        (["--git", "--list"], "--list takes only"),
    ],
)
def test_wrong_usage_is_explained(memorax, args, cause):
    assert cause in memorax.run("import", *args, status=2).stderr


def test_a_session_start_a_turn_and_a_recall_each_bring_new_commits(memorax, repo):
    memorax.run("import", "--git")
    session = ClaudeSession(memorax)
    occasions = {
        "Start": lambda: session.fire("SessionStart", source="startup"),
        "Turn": lambda: session.turn("Why?", "So."),
        "Recall": lambda: memorax.call("recall", prompt="anything"),
    }

    for message, occasion in occasions.items():
        repo.commit(message)
        occasion()
        eventually(lambda message=message: message in memorax.texts(), seconds=20)


def test_a_rebase_in_a_worktree_repeats_nothing_and_revives_nothing(memorax, repo):
    tree = Repo(repo.add_worktree("fix"))
    memorax.run("import", "--git")
    commit_on(tree, "2020-01-01", "Stays")
    forgotten = commit_on(tree, "2020-01-02", "Forgotten")
    erased = commit_on(tree, "2020-01-03", "Erased")
    arrives(memorax, "Erased", tree.path)
    memorax.call("forget", ids=[forgotten])
    memorax.call("forget", ids=[erased], erase=True)

    commit_on(repo, "2020-01-04", "Meanwhile")
    tree.git("rebase", "main")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")

    arrives(memorax, "Meanwhile", tree.path)
    assert memorax.json("import", "--git", cwd=tree.path)["stored"] == 0
    assert memorax.texts() == ["Stays", "Meanwhile", "Begin"]


def test_an_erased_commit_does_not_keep_out_another_of_the_same_second(memorax, repo):
    erased = commit_on(repo, "2020-01-01", "Erased")
    memorax.run("import", "--git")
    memorax.call("forget", ids=[erased], erase=True)

    commit_on(repo, "2020-01-01", "Another")

    arrives(memorax, "Another")


@pytest.mark.parametrize("stop", [["import", "--git", "--no-follow"], ["off"]])
def test_no_commit_arrives_once_that_is_switched_off(memorax, repo, tmp_path, stop):
    memorax.run("import", "--git")
    memorax.run(*stop)

    repo.commit("Unwanted")
    let_the_feed_pass(memorax, tmp_path)

    assert memorax.texts() == ["Begin"]


def test_undoing_a_git_import_takes_what_arrived_since_and_stops_it(memorax, repo, tmp_path):
    first = memorax.json("import", "--git")["id"]
    repo.commit("Second")
    arrives(memorax, "Second")
    assert memorax.json("import", "--git")["id"] == first
    assert [(each["memories"], each["follows"]) for each in imports(memorax)] == [(2, True)]

    assert undo(memorax)["count"] == 2

    repo.commit("Third")
    let_the_feed_pass(memorax, tmp_path)
    assert memorax.texts() == imports(memorax) == []
    assert memorax.json("import", "--git")["stored"] == 3


def test_undo_spares_what_was_there_and_what_the_user_changed(memorax, tmp_path):
    elsewhere = Repo.create(tmp_path / "elsewhere").path
    memorax.import_lines([{"id": "before", "text": "before"}])
    names = ["before", "plain", "edited", "pinned", "moved", "forgotten"]
    lines = [{"id": name, "text": name} for name in names]
    lines.append({"id": "came", "text": "came pinned", "notes": {"pinned": True}})
    memorax.import_lines(lines)
    memorax.call("edit", id="edited", text="my words")
    memorax.call("judge", id="pinned", verdict="pin")
    memorax.call("move", ids=["moved"], to=str(elsewhere))
    memorax.call("forget", ids=["forgotten"])
    memorax.add("after")

    done = undo(memorax)

    assert (done["count"], done["kept"]) == (2, 3)
    assert sorted(memorax.texts()) == ["after", "before", "my words", "pinned"]
    assert memorax.texts(elsewhere) == ["moved"]
    assert memorax.import_lines(lines)["stored"] == 2
    assert memorax.search("plain")[0]["id"] == "plain"


def test_undo_asks_first_and_reaches_another_project_only_by_id(memorax, tmp_path):
    elsewhere = Repo.create(tmp_path / "elsewhere").path
    hint = memorax.run("import", "--git").stderr
    [listed] = imports(memorax)
    assert f"`memorax import --undo {listed['id']}`" in hint

    assert "take back 1 memory" in memorax.run("import", "--undo", status=1).stderr
    assert "no import" in memorax.run("import", "--undo", "-y", cwd=elsewhere, status=1).stderr
    assert memorax.texts() == ["Begin"]

    assert listed in imports(memorax, "--all", cwd=elsewhere)
    undo(memorax, listed["id"], cwd=elsewhere)
    assert memorax.texts() == []


def test_an_import_is_followed_and_undone_after_its_project_gained_a_remote(memorax, repo):
    memorax.run("import", "--git")
    repo.git("remote", "add", "origin", f"https://git.example.com/{repo.path.parent.name}.git")
    repo.commit("Pushed")
    arrives(memorax, "Pushed")

    assert undo(memorax)["count"] == 2
    assert memorax.texts() == []


def test_undoing_a_clients_import_leaves_the_turns_that_hooks_stored(memorax):
    session = ClaudeSession(memorax)
    session.write_turn("Missed?", "Missed.")
    session.turn("Heard?", "Heard.")
    heard = memorax.texts()
    assert memorax.json("import", "--client", "claude", session.transcript)["stored"] == 1

    undo(memorax)

    assert memorax.texts() == heard
    assert memorax.json("import", "--client", "claude", session.transcript)["stored"] == 1


def test_a_turn_that_was_taken_back_keeps_no_copy_of_it_out(memorax):
    turn = {"at": "2026-03-01T10:00:00Z", "user": "Why?", "assistant": "Because."}
    memorax.import_lines([{"created_at": turn["at"], "user": "Why?", "assistant": "Because."}])
    about = {"client": "codex", "session": "copy", "session_folder": str(memorax.cwd)}
    copy = [{**turn, "id": "copy", "copied": True}]
    assert memorax.call("import-turns", **about, turns=copy)["left_out"] == {"copy": 1}

    undo(memorax)

    assert memorax.call("import-turns", **about, turns=copy)["outcomes"] == {"stored": 1}


@pytest.mark.slow
def test_setups_import_is_undone_in_all_projects_even_after_a_restore(fresh, tmp_path):
    elsewhere = Repo.create(tmp_path / "elsewhere").path
    for folder in (fresh.cwd, elsewhere):
        ClaudeSession(fresh, folder).write_turn("Which wombat?", "The hairy wombat.")
    assert "import --undo" in fresh.run("setup", "--client", "claude", "--yes").stdout
    backup = fresh.json("backup", tmp_path)["path"]

    assert undo(fresh)["projects"] == 2
    assert "wombat" not in fresh.everything_written()

    fresh.run("restore", backup, "--yes")  # the first release's name for `load-backup`
    assert undo(fresh)["count"] == 2
    assert fresh.export("--all") == []
    fresh.run("uninstall", "--purge", "--yes")
    assert not fresh.root.exists()


@pytest.mark.slow
def test_an_import_that_was_killed_can_be_taken_back(fresh, tmp_path):
    fresh.run("start")
    path = tmp_path / "many.jsonl"
    path.write_text("".join(json.dumps({"text": f"Fact {n}"}) + "\n" for n in range(20_000)))
    with fresh.spawn("import", path) as importing:
        eventually(lambda: fresh.call("counts")["memories"])
        importing.kill()
    fresh.kill()
    [record] = Path(fresh.home.imports).glob("*.json")
    assert "Fact" not in record.read_text()

    assert 0 < undo(fresh)["count"] < 20_000
    assert fresh.export() == []
