"""Preferences and procedures are memories, and their files stay in step with the store."""

import json
import shutil
from pathlib import Path

import pytest

from memorax import sdk
from memorax.builtin.hosted.change_feed import _may_be_sent
from memorax.curation.preferences import may_contradict, reverses
from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually
from tests.support.repository import Repo
from tests.support.team import new_remote
from tests.test_personal import IGNORE, PROFILE, RELEASE, STEPS, WRITTEN, User

RULE = "name every branch after a zebrafinch"
ASK = "we are publishing a new version, cut a release"


def told(product, folder=None):
    product.settle()
    return ClaudeSession(product, folder).context(ASK)


def remember(product, text, folder=None):
    ClaudeSession(product, folder).context(f"remember: {text}")
    product.settle()


def ids(product, kind, **request):
    return [each["id"] for each in product.call("list", kinds=[kind], **request)["results"]]


def begin(product, repo):
    """Give the remote of a clone that has a preference and a procedure."""
    repo.git("remote", "add", "origin", remote := new_remote())
    product.run("start")
    repo.write({RELEASE: STEPS})
    remember(product, RULE)
    assert_told_both(product)
    return remote


def assert_told_both(product, folder=None):
    context = told(product, folder)
    assert (context.count("zebrafinch"), context.count("Feed the heron")) == (1, 1)


def test_t16_a_backup_outlives_the_home_and_the_checkout(fresh, repo, tmp_path):
    remote = begin(fresh, repo)
    fresh.run("backup", tmp_path / "all.zip")
    fresh.kill()
    shutil.rmtree(fresh.root)
    shutil.rmtree(repo.path)

    fresh.cwd = Repo.create(tmp_path / "again", remote).path
    fresh.run("restore", tmp_path / "all.zip", "--yes")

    assert_told_both(fresh)


def test_t17_they_outlive_git_clean_and_reach_other_clones(memorax, repo, tmp_path):
    clone, user = Repo.create(tmp_path / "b", begin(memorax, repo)), User(memorax.home, repo.path)
    repo.git("clean", "-xdf")

    assert_told_both(memorax)
    assert_told_both(memorax, clone.path)
    assert not (clone.path / ".repo_memory").exists()
    user.add("egret")
    assert user.descriptions() == ["egret", RULE]
    assert ids(memorax, "procedure")[0] in memorax.run("procedures").stdout


def test_t18_erasing_a_project_reaches_the_profile_and_names_the_procedure(fresh, repo):
    begin(fresh, repo)

    answer = fresh.run("forget", "--scope", "--erase", "--yes").stdout

    assert "zebrafinch" not in (repo.path / PROFILE).read_text()
    assert str(repo.path / RELEASE) in answer
    assert told(fresh) == ""
    assert not any(text in fresh.everything_written() for text in ("zebrafinch", "the heron"))
    remember(fresh, RULE)
    repo.write({RELEASE: STEPS + "2. Tag it.\n"})
    assert_told_both(fresh)


def test_erasing_by_id_leaves_nothing_in_the_home(fresh, repo):
    fresh.run("user-profile", "add", "--description", "kingfisher spelling only", "--global")
    begin(fresh, repo)
    ClaudeSession(fresh).turn(f"remember: {RULE}", "Noted: each branch gets a zebrafinch name.")
    fresh.settle()
    asked = ClaudeSession(fresh).context("how do I name a branch, after a zebrafinch?")
    assert asked.count("zebrafinch") == 1

    wanted = ids(fresh, "preference") + ids(fresh, "preference", everywhere=True)
    fresh.run("forget", *wanted, "--erase", "--yes")

    written = fresh.everything_written() + (repo.path / PROFILE).read_text()
    assert not any(word in written for word in (RULE, "kingfisher"))


def test_t19_a_reversal_is_listed_and_only_the_later_word_is_told(memorax):
    others = ["use tabs in Go", "use spaces in Python", "answer briefly"]
    for text in ("use pnpm, never npm", *others, "use npm, never pnpm"):
        remember(memorax, text)

    context = told(memorax)
    assert all(text in context for text in (*others, "use npm, never pnpm"))
    assert "use pnpm" not in context
    remember(memorax, "use pnpm, never npm")
    assert "use npm" not in told(memorax)

    [(older, newer)] = memorax.call("conflicts")["conflicts"]
    memorax.call("resolve", keep=older["id"], other=newer["id"])
    assert "use npm, never pnpm" in told(memorax)
    assert "use pnpm" not in (memorax.cwd / PROFILE).read_text()
    assert memorax.call("conflicts")["conflicts"] == []


@pytest.mark.parametrize(
    ("older", "newer", "is_plain", "is_listed"),
    [
        ("never use npm", "Use npm.", True, True),
        ("use npm", "use pnpm instead of npm", True, True),
        ("prefer tabs over spaces", "prefer spaces over tabs", True, True),
        ("always squash commits", "don't squash commits", True, True),
        ("use tabs, not spaces in Go", "use spaces, not tabs in Go", True, True),
        ("answer briefly, never use emoji", "use emoji", False, True),
        ("never use npm", "use npm in the docs folder", False, True),
        ("use tabs, not spaces in Go", "use spaces, not tabs in Python", False, False),
        ("never push to main", "push to staging", False, False),
        ("never commit before testing", "commit after testing", False, False),
        ("use pnpm, never npm", "use uv, never pip", False, False),
    ],
)
def test_only_a_plain_reversal_silences_a_preference(older, newer, is_plain, is_listed):
    assert reverses(newer, older) is is_plain
    assert may_contradict(older, newer, are_close=False) is is_listed


def test_edits_by_hand_reach_the_store(memorax, repo):
    repo.write({PROFILE: WRITTEN, RELEASE: STEPS, **IGNORE})
    assert "Call me heron" in told(memorax)
    before = ids(memorax, "preference") + ids(memorax, "procedure")

    edited = WRITTEN.replace("me heron", "me egret")
    repo.write({PROFILE: edited, RELEASE: STEPS.replace("heron", "stork")})
    context = told(memorax)
    assert ["egret" in context, "stork" in context, "heron" in context] == [True, True, False]
    assert ids(memorax, "preference") + ids(memorax, "procedure") == before

    repo.write({PROFILE: edited.partition("## Preference")[0].replace("count: 1", "count: 0")})
    assert ids(memorax, "preference") == []
    repo.write({PROFILE: edited})
    assert "egret" in told(memorax)


def test_changes_in_the_store_reach_the_file(memorax, repo):
    begin(memorax, repo)
    [rule], [steps], file = (
        ids(memorax, "preference"),
        ids(memorax, "procedure"),
        repo.path / PROFILE,
    )

    memorax.call("edit", id=rule, text="name branches\nafter a wren")
    assert "- Description: name branches after a wren\n" in file.read_text()
    memorax.call("forget", ids=[rule, steps])
    assert "wren" not in file.read_text() + told(memorax)
    assert "heron" not in told(memorax)
    memorax.call("restore", ids=[rule])
    assert "wren" in file.read_text()
    memorax.call("judge", id=rule, verdict="wrong")
    assert "wren" not in file.read_text() + told(memorax)
    memorax.call("judge", id=rule, verdict="useful")
    memorax.add("branches are numbered", supersedes=rule)
    assert "wren" not in file.read_text()


@pytest.mark.parametrize("is_erased", [True, False])
def test_a_stale_copy_undoes_nothing(memorax, repo, tmp_path, is_erased):
    clone = Repo.create(tmp_path / "b", begin(memorax, repo))
    old = {name: (repo.path / name).read_text() for name in (PROFILE, RELEASE)}
    for memory in ids(memorax, "preference") + ids(memorax, "procedure"):
        memorax.call("edit", id=memory, text="a wren")
        if is_erased:
            memorax.call("forget", ids=[memory], erase=True)

    clone.write(old | IGNORE)

    context = told(memorax, clone.path)
    assert not any(word in context for word in ("zebrafinch", "heron"))
    assert memorax.texts() == ["a wren"] * 2 * (not is_erased)
    assert RULE not in (clone.path / PROFILE).read_text()


def test_an_export_brings_them_to_another_project(memorax, repo, tmp_path):
    begin(memorax, repo)
    lines = [*memorax.export(), {"kind": "preference", "text": "publishing needs an egret"}]
    other = Repo.create(tmp_path / "other").path

    memorax.import_lines(lines, cwd=other)

    assert_told_both(memorax, other)
    assert told(memorax, other).count("egret") == 1
    assert len(User(memorax.home, other).descriptions()) == 2


def test_changes_made_without_a_backend_outlive_the_file(fresh, repo):
    user = User(fresh.home, repo.path)
    begin(fresh, repo)
    fresh.run("stop")
    repo.git("clean", "-xdf")
    user.add("egret")
    user.profile("delete", "--id", user.add("stork")["id"])
    repo.git("clean", "-xdf")
    user.add("wren")
    assert not fresh.backends()

    fresh.run("start")

    assert sorted(user.descriptions()) == ["egret", RULE, "wren"]


def test_the_files_of_the_first_release_are_taken_in_where_trust_and_rules_allow(fresh, tmp_path):
    fresh.run("start")
    repos = {name: Repo.create(tmp_path / name) for name in ("mine", "tracked", "off")}
    for each in repos.values():
        fresh.add("a fact", each.path)
    fresh.run("rules", "add", "--path", repos["off"].path, "--off")
    fresh.run("stop")
    for name, each in repos.items():
        each.write({PROFILE: WRITTEN.replace("me heron", name), RELEASE: STEPS + name, **IGNORE})
    repos["tracked"].git("add", "--force", ".repo_memory")
    Repo(Path(fresh.home.extensions)).write({"personal/preferences.md": WRITTEN})
    Path(fresh.home.format).write_text("2\n")

    lines = map(json.loads, fresh.run("export", "--all", cwd=fresh.user_home).stdout.splitlines())

    assert {(e["scope"] == "user", e["text"]) for e in lines if e["kind"] != "fact"} == {
        (True, "Call me heron, 小林. (when: Always.)"),
        (False, "Call mine, 小林. (when: Always.)"),
        (False, fresh.call("list", repos["mine"].path, kinds=["procedure"])["results"][0]["text"]),
    }
    assert "Call off" in (repos["off"].path / PROFILE).read_text()


def test_a_remember_line_is_kept_even_if_the_file_cannot_take_it(memorax, repo):
    repo.commit("Plant", {PROFILE: WRITTEN})

    remember(memorax, RULE)

    assert eventually(lambda: memorax.texts()) == [RULE]
    assert (repo.path / PROFILE).read_text() == WRITTEN


def test_what_chats_without_a_project_prefer_stays_theirs(fresh):
    fresh.run("start")
    chat = fresh.user_home / "Documents/Codex/2026-04-01/chat"
    chat.mkdir(parents=True)
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "turn_id": "1"}
    fresh.relay("codex", {**payload, "cwd": str(chat), "prompt": f"remember: {RULE}"})
    fresh.settle()

    found = [ids(fresh, "preference", scope=scope) for scope in ("user", "unknown", "general")]

    assert list(map(len, found)) == [0, 0, 1]


@pytest.mark.parametrize("kind", ["fact", "preference", "procedure"])
def test_they_are_never_uploaded_even_if_an_import_marks_them_as_saved(kind):
    line = {"kind": kind, "text": RULE, "source": {"checkout": "here"}, "notes": {"saved": True}}

    assert _may_be_sent(sdk.structure(line, sdk.Record)) is (kind == "fact")
