import shutil
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorax.scope.git_config import parse
from memorax.scope.remotes import normalise, remote_urls
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo


def new_remote(name="api"):
    return f"https://git.example.com/{uuid.uuid4().hex}/{name}.git"


@pytest.mark.authority("scope-resolution")
def test_f13_subfolders_and_worktrees_share_a_memory_and_namesakes_do_not(memorax, tmp_path):
    api = Repo.create(tmp_path / "acme/api")
    api.write({"src/db/models.py": ""})
    worktree = api.add_worktree("hotfix")
    memorax.add("Release builds need LTO off", api.path)
    ClaudeSession(memorax, worktree).turn("in the worktree", "done")
    both = ["Release builds need LTO off", "in the worktree\n\ndone"]

    assert memorax.texts(api.path / "src/db") == memorax.texts(worktree) == both
    assert memorax.texts(Repo.create(tmp_path / "other/api").path) == []
    api.git("worktree", "remove", worktree)
    assert memorax.texts(api.path) == both


def test_clones_share_a_memory_however_the_remote_is_spelled(memorax, tmp_path):
    owner = uuid.uuid4().hex
    first = Repo.create(tmp_path / "a", f"https://me:hunter2@git.example.com/{owner}/api.git")
    second = Repo.create(tmp_path / "b", f"git@git.example.com:{owner}/api")
    memorax.add("shared", first.path)

    assert memorax.texts(second.path) == ["shared"]
    assert memorax.texts(first.clone(tmp_path / "c").path) == ["shared"]
    assert "hunter2" not in (memorax.root / "scopes.json").read_text()


def test_memories_follow_a_checkout_that_gains_a_remote(memorax, repo, tmp_path):
    memorax.add("made before the first push")
    remote = new_remote()
    repo.git("remote", "add", "origin", remote)

    assert [hit["text"] for hit in memorax.search("first push")] == ["made before the first push"]
    assert memorax.texts(Repo.create(tmp_path / "clone", remote).path) == [
        "made before the first push"
    ]


def test_two_projects_from_one_template_never_mix(memorax, tmp_path):
    template = new_remote("template")
    upstream, first = (Repo.create(tmp_path / name, template) for name in ("upstream", "first"))
    memorax.add("about the template", upstream.path)
    memorax.add("about the first customer", first.path)
    first.git("remote", "set-url", "origin", new_remote("first"))
    second = Repo.create(tmp_path / "second", template)

    assert memorax.texts(second.path) == ["about the template"]
    second.git("remote", "remove", "origin")
    assert memorax.texts(second.path) == []
    assert memorax.texts(first.path) == ["about the first customer"]


@pytest.mark.parametrize("has_remote", [False, True])
def test_a_path_reused_by_another_repository_inherits_nothing(memorax, tmp_path, has_remote):
    path = tmp_path / "work"
    memorax.add("of the old one", Repo.create(path, has_remote and new_remote()).path)
    shutil.rmtree(path)

    assert memorax.texts(Repo.create(path, has_remote and new_remote()).path) == []


def test_a_moved_repository_keeps_its_memories(memorax, repo, tmp_path):
    memorax.add("made before the move")

    assert memorax.texts(repo.path.rename(tmp_path / "renamed")) == ["made before the move"]


def test_a_folder_keeps_its_memories_through_git_init_but_not_through_a_clone(
    memorax, repo, tmp_path
):
    started, replaced = tmp_path / "started", tmp_path / "replaced"
    for folder in (started, replaced):
        folder.mkdir()
        memorax.add("made in a plain folder", folder)

    assert memorax.texts(Repo.create(started).path) == ["made in a plain folder"]
    assert memorax.texts(repo.clone(replaced).path) == []


def test_a_session_whose_folder_is_gone_uses_the_scope_seen_earlier(memorax, repo):
    worktree = repo.add_worktree("short-lived")
    memorax.texts(worktree)
    repo.git("worktree", "remove", worktree)

    ClaudeSession(memorax, worktree).turn("question", "answer")

    assert memorax.texts() == ["question\n\nanswer"]


def test_a_damaged_git_folder_degrades_with_one_notice_and_heals(memorax, repo):
    memorax.add("before")
    head = repo.path / ".git/HEAD"
    intact = head.read_text()
    head.write_text("")
    session = ClaudeSession(memorax)
    session.prompt_id = "1"

    assert "is damaged" in session.fire("UserPromptSubmit", prompt="hello")["systemMessage"]
    assert session.fire("UserPromptSubmit", prompt="hello") is None
    session.turn("while damaged", "answer")
    assert memorax.texts() == ["while damaged\n\nanswer"]
    head.write_text(intact)
    session.turn("after", "answer")
    assert memorax.texts() == ["before", "while damaged\n\nanswer", "after\n\nanswer"]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://x:token@GitHub.com/Acme/API.git/", "github.com/acme/api"),
        ("git@github.com:acme/api.git", "github.com/acme/api"),
        ("ssh://git@git.example.com:2222/Acme/api", "git.example.com/Acme/api"),
        ("http://localhost:3000/acme/my%20api?x=1", "localhost:3000/acme/my api"),
        ("/srv/git/api.git", ""),
        ("file:///srv/git/api.git", ""),
        ("C:\\git\\api", ""),
        ("https://[broken", ""),
    ],
)
def test_a_remote_has_one_name(url, expected):
    assert normalise(url) == expected


@given(url=st.text('abc:/@.#;"\\ é', min_size=1).map(lambda text: f"h{text}t"))
def test_a_remote_is_read_as_git_wrote_it(tmp_path_factory, url):
    folder = tmp_path_factory.mktemp("config")
    Repo(folder).git("config", "--file", "config", "remote.origin.url", url)

    assert remote_urls(parse((folder / "config").read_text())) == [("origin", url)]
