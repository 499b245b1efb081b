import pytest

from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo

CODE = "def parse_amount(text):\n    return Decimal(text)\n\n\ndef other():\n    return 1\n"
FACT = "parse_amount rejects commas, because they are ambiguous"
QUESTION = "why does parse_amount reject commas?"


@pytest.fixture
def noted(memorax, repo):
    repo.commit("Add money", {"src/money.py": CODE})
    return memorax.add(FACT, files=["src/money.py"])


def verdict(memorax, cwd=None):
    result = memorax.search(QUESTION, cwd)[0]
    return result["stale"], " ".join(result["remarks"])


@pytest.mark.parametrize("committed", [False, True])
def test_a_memory_is_stale_once_its_file_is_gone_and_current_when_it_is_back(
    memorax, repo, noted, committed
):
    (repo.path / "src/money.py").unlink()
    if committed:
        repo.commit("Remove money")

    assert verdict(memorax) == (True, "stale: src/money.py is gone")
    assert "stale: src/money.py is gone" in ClaudeSession(memorax).ask(QUESTION)
    repo.write({"src/money.py": CODE})
    assert verdict(memorax) == (False, "")


def test_a_memory_is_stale_once_the_code_it_names_is_gone_and_ranks_lower(memorax, repo, noted):
    current = memorax.add("Amounts with commas are rejected at the edge")
    assert memorax.search(QUESTION.replace("parse_amount", "parse amount"))[0]["id"] == noted

    repo.write({"src/money.py": CODE.replace("parse_amount", "parse_amounts")})

    first, second = memorax.search("why are amounts with commas rejected?")
    assert (first["id"], second["id"], second["stale"]) == (current, noted, True)
    assert second["remarks"] == ["stale: parse_amount is no longer in src/money.py"]


def test_a_plain_word_anchors_only_where_the_file_defines_it(memorax, repo):
    repo.commit("Add money", {"money.py": "def parse(text):\n    print(text)\n"})
    memorax.add(f"{FACT}: parse() in money.py, as print() showed")

    repo.write({"money.py": "def parse(text):\n    pass\n"})
    assert verdict(memorax) == (False, "")
    repo.write({"money.py": "pass\n"})
    assert verdict(memorax) == (True, "stale: parse is no longer in money.py")


def test_a_stale_memory_still_comes_before_one_that_does_not_answer(memorax, repo, noted):
    (repo.path / "src/money.py").unlink()
    memorax.add("The linter rejects tabs")

    assert memorax.call("search", query=QUESTION)["results"][0]["id"] == noted


def test_an_unrelated_edit_makes_nothing_stale(memorax, repo, noted):
    repo.commit("Drop other", {"src/money.py": CODE.partition("def other")[0]})

    assert verdict(memorax) == (False, "")


@pytest.mark.parametrize("how", ["moved", "staged", "committed twice"])
def test_a_rename_makes_nothing_stale(memorax, repo, noted, how):
    (repo.path / "src/money.py").rename(repo.path / "amounts.py")
    if how != "moved":
        repo.write({"amounts.py": CODE + "# edited\n"})
        repo.git("add", "--all")
    if how == "committed twice":
        repo.commit("Rename")
        repo.git("mv", "amounts.py", "sums.py")
        repo.commit("Rename again")

    name = "sums.py" if how == "committed twice" else "amounts.py"
    assert verdict(memorax) == (False, f"parse_amount is now in {name}")


def test_a_file_that_never_existed_here_makes_nothing_stale(memorax):
    memorax.add(f"{FACT}; see vendor/money.py", files=["src/money.py"])
    memorax.import_lines([{"text": f"{FACT}!", "files": ["lib/money.c"]}])

    assert [result["stale"] for result in memorax.search(QUESTION)] == [False, False]


@pytest.mark.parametrize("spelling", ["src/money.py", "money.py"])
def test_a_file_named_in_a_turn_anchors_it(memorax, repo, spelling):
    repo.commit("Add money", {"src/money.py": CODE})
    ClaudeSession(memorax).turn(QUESTION, f"See {spelling}: commas are ambiguous.")
    memorax.settle()

    repo.git("rm", "src/money.py")

    assert verdict(memorax) == (True, "stale: src/money.py is gone")


def test_an_imported_memory_of_a_deleted_file_is_stale_but_the_deleting_commit_is_not(
    memorax, repo
):
    repo.commit("Add the walrus parser", {"walrus.py": CODE})
    repo.git("rm", "walrus.py")
    repo.commit("Remove the walrus parser")
    memorax.run("import", "--git")

    stale = {result["text"]: result["stale"] for result in memorax.search("walrus parser")}

    assert (stale["Add the walrus parser"], stale["Remove the walrus parser"]) == (True, False)


def test_staleness_is_judged_against_the_checkout_that_asks(memorax, repo, noted):
    worktree = Repo(repo.add_worktree("cleanup"))
    worktree.git("rm", "src/money.py")
    worktree.commit("Remove money")

    assert verdict(memorax, worktree.path)[0]
    assert verdict(memorax) == (False, "")


@pytest.mark.parametrize("files", [["src/money.py"], []], ids=["anchored", "only talk"])
def test_work_of_another_branch_is_labelled_until_it_is_squash_merged(memorax, repo, files):
    repo.git("switch", "--create", "commas")
    repo.commit("Add money", {"src/money.py": CODE})
    memorax.add(FACT, files=files)
    repo.commit("Polish", {"src/money.py": CODE + "# done\n"})
    assert verdict(memorax) == (False, "")

    repo.git("switch", "main")
    assert verdict(memorax) == (False, "from branch commas, whose changes are not in this checkout")

    repo.git("merge", "--squash", "commas")
    repo.commit("Add money (squashed)")
    repo.git("branch", "-D", "commas")
    assert verdict(memorax) == (False, "")


def test_a_plain_folder_knows_deletion_from_renaming(memorax, tmp_path):
    folder = Repo(tmp_path / "plain")
    folder.write({"money.py": CODE})
    memorax.add(FACT, folder.path, files=["money.py"])

    moved = (folder.path / "money.py").rename(folder.path / "amounts.py")
    assert verdict(memorax, folder.path) == (False, "")
    moved.unlink()
    assert verdict(memorax, folder.path)[0]


@pytest.mark.slow
def test_a_hung_git_does_not_hold_up_the_prompt_hook(fresh, repo, tmp_path):
    repo.commit("Add money", {"src/money.py": CODE})
    fresh.run("add", FACT, "--file", "src/money.py")
    fresh.settle()
    (repo.path / "src/money.py").unlink()
    fake = tmp_path / "bin/git"
    fake.parent.mkdir()
    fake.write_text(f'#!/bin/sh\nwhile [ -e "{fake}" ]; do /bin/sleep 0.05; done\n')
    fake.chmod(0o755)
    fresh.run("restart", env={"PATH": str(fake.parent)})

    try:
        assert "stale: src/money.py is gone or moved" in ClaudeSession(fresh).ask(QUESTION)
    finally:
        fake.unlink()


RETRY = """MAX_RETRIES = 3


class Throttle:
    pass


def backoff_delay(attempt):
    return min(2**attempt, 30)


def legacy_sleep():
    pass
"""


@pytest.mark.parametrize(
    ("text", "old", "new", "is_stale"),
    [
        ("The Throttle class in retry.py is not thread-safe", "Throttle", "Limiter", True),
        ("Throttle in retry.py is not thread-safe", "Throttle", "Limiter", True),
        ("backoff_delay must stay capped at 30 seconds", "backoff_delay", "pause", True),
        ("MAX_RETRIES in retry.py is 3", "= 3", "= 8", True),
        ("We keep MAX_RETRIES at 3", "= 3", "= 8", True),
        ("MAX_RETRIES in retry.py is read at the start", "= 3", "= 8", False),
        ("Do not bring back legacy_sleep in retry.py: it blocks", "legacy_sleep", "_", False),
        ("legacy_sleep in retry.py is deprecated", "legacy_sleep", "_", False),
        ("Use backoff_delay instead of legacy_sleep", "legacy_sleep", "_", False),
        ("Use backoff_delay instead of legacy_sleep", "backoff_delay", "pause", True),
        ("legacy_sleep in retry.py blocks, so never bring it back", "legacy_sleep", "_", False),
        ("Raised MAX_RETRIES in retry.py from 3 to 8", "= 3", "= 8", False),
        ("MAX_RETRIES in retry.py must be at least 3", "= 3", "= 8", False),
        ("Never call backoff_delay in retry.py without a cap", "backoff_delay", "pause", True),
        ("Never remove legacy_sleep from retry.py", "legacy_sleep", "_", True),
    ],
)
def test_t26_to_t29_stale_means_wrong_now(memorax, repo, text, old, new, is_stale):
    repo.commit("Add retries", {"retry.py": RETRY})
    memorax.add(text)

    repo.commit("An unrelated edit", {"retry.py": f"import os\n{RETRY}"})
    assert not memorax.search(text)[0]["stale"]
    repo.commit("The change", {"retry.py": RETRY.replace(old, new)})
    assert memorax.search(text)[0]["stale"] == is_stale


def test_a_function_that_moved_is_current_without_a_code_index(memorax, repo, noted):
    users = {f"src/user{number}.py": "parse_amount('1')\n" for number in range(70)}
    repo.commit("Move it", {"src/money.py": "pass\n", "src/amounts.py": CODE, **users})

    assert verdict(memorax) == (False, "parse_amount is now in src/amounts.py")
