import json
import uuid
from pathlib import Path

import pytest

from memorax.scope.rules import policy_for
from memorax.settings.config import Mode, ProjectRule
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo

FACT = "The staging queue is called heron"
QUESTION = "what is the staging queue called?"


@pytest.fixture
def owner():
    return f"git.example.com/{uuid.uuid4().hex}"


def remembering(memorax, cwd):
    memorax.add(FACT, cwd)
    memorax.settle()
    return cwd


def is_captured(memorax, cwd):
    text = uuid.uuid4().hex
    memorax.relay("claude", ClaudeSession(memorax, cwd).write_turn(text, "answer"))
    return f"{text}\n\nanswer" in memorax.texts(cwd)


def is_recalled(memorax, cwd):
    return FACT in ClaudeSession(memorax, cwd).ask(QUESTION)


def test_f20_off_holds_in_subfolders_worktrees_and_future_clones(memorax, repo, tmp_path, owner):
    repo.git("remote", "add", "origin", f"https://{owner}/api.git")
    repo.write({"src/a.py": ""})
    remembering(memorax, repo.path)
    other = remembering(memorax, Repo.create(tmp_path / "other").path)

    memorax.run("off", cwd=repo.path / "src")

    clone = Repo.create(tmp_path / "clone", f"git@{owner.replace('/', ':')}/api").path
    for folder in (repo.path, repo.path / "src", repo.add_worktree("fix"), clone):
        assert not is_captured(memorax, folder)
        assert not is_recalled(memorax, folder)
    assert memorax.call("recall", prompt=QUESTION) == {"context": "", "results": [], "pointers": []}
    assert is_captured(memorax, other)
    assert is_recalled(memorax, other)
    assert memorax.json("status")["scope"]["mode"] == "off"
    assert "a project rule keeps it out" in memorax.run("trace").stdout
    assert QUESTION not in json.dumps(memorax.json("trace"))

    memorax.run("on", cwd=clone)
    assert is_captured(memorax, repo.path)
    assert is_recalled(memorax, repo.path)


@pytest.mark.slow
def test_a_turn_made_while_off_stays_out_even_if_it_waited_in_the_inbox(fresh):
    fresh.run("off")
    fresh.home.create()
    Path(fresh.home.failure).touch()  # so that the hook starts no backend
    ClaudeSession(fresh).turn("question", "answer")

    fresh.run("on")
    fresh.run("start")

    assert fresh.texts() == []


def test_on_does_not_lift_a_wider_rule(memorax, tmp_path):
    memorax.run("rules", "add", "--path", tmp_path, "--off")

    assert str(tmp_path) in memorax.run("on", status=1).stderr
    memorax.run("rules", "remove", "1")
    assert memorax.json("rules")["rules"] == []


def test_capture_only(memorax, repo):
    remembering(memorax, repo.path)
    memorax.run("rules", "add", "--path", ".", "--capture-only")

    assert is_captured(memorax, repo.path)
    assert not is_recalled(memorax, repo.path)


def test_a_project_open_to_named_clients_is_closed_to_others_in_every_clone(
    memorax, tmp_path, owner
):
    guarded, clone = (Repo.create(tmp_path / n, f"https://{owner}/api").path for n in "ab")
    remembering(memorax, guarded)
    memorax.run("rules", "add", "--path", guarded, "--client", "codex")
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": owner, "turn_id": "1"}
    prompt |= {"cwd": str(guarded), "transcript_path": None, "prompt": QUESTION}

    assert FACT in json.dumps(memorax.relay("codex", prompt))
    for folder in (guarded, clone):
        assert not is_recalled(memorax, folder)
        assert not is_captured(memorax, folder)


def test_nothing_of_a_sealed_project_reaches_another_scope(memorax, repo, tmp_path, owner):
    sealed = Repo.create(tmp_path / "sealed", f"https://{owner}/secret.git")
    memorax.run("rules", "add", "--remote", f"{owner}/*", "--sealed")
    inside = ClaudeSession(memorax, sealed.path)
    inside.turn("inside", "answer")
    assert is_recalled(memorax, remembering(memorax, sealed.path))

    strayed = ClaudeSession(memorax)
    strayed.turn("before", "answer")
    for strayed.cwd in (sealed.path, repo.path):
        strayed.turn("about the sealed project", "answer")
    memorax.settle()
    for session in (inside, strayed):
        assert "left out" in memorax.run("import", "--client", "claude", session.transcript).stdout
    (tmp_path / "export").write_text(memorax.run("export", cwd=sealed.path).stdout)
    assert "sealed" in memorax.run("import", tmp_path / "export", status=1).stderr
    assert memorax.texts() == ["before\n\nanswer"]

    sealed.git("remote", "set-url", "origin", f"https://{owner}-public/open.git")
    assert memorax.texts(sealed.path) == []
    assert "sealed" in memorax.run("import", tmp_path / "export", status=1).stderr
    assert "inside\n\nanswer" not in [
        hit["text"] for hit in memorax.search("inside", all_scopes=True)
    ]
    sealed.git("remote", "set-url", "origin", f"https://{owner}/secret.git")
    assert memorax.texts(sealed.path) == ["inside\n\nanswer", FACT]


def test_memorax_disable_exempts_a_run(memorax, repo):
    remembering(memorax, repo.path)
    session, disabled = ClaudeSession(memorax), {"MEMORAX_DISABLE": "1"}

    session.turn("question", "answer", env=disabled)

    prompt = session.payload("UserPromptSubmit", prompt=QUESTION)
    assert memorax.hook("claude", prompt, env=disabled) is None
    assert memorax.texts() == [FACT]


def test_editing_rules_keeps_the_users_comments(memorax):
    memorax.configure("# mine\n[recall]\nnotice = false  # quiet\n")

    memorax.run("off")
    memorax.run("on")

    assert (
        Path(memorax.home.config).read_text().strip() == "# mine\n[recall]\nnotice = false  # quiet"
    )


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ({"path": "/src/acme"}, True),
        ({"path": "/src/acme/"}, True),
        ({"path": "/src/*/api"}, True),
        ({"path": "/src/acme/**"}, True),
        ({"path": "/src/ac"}, False),
        ({"remote": "github.com/Acme"}, True),
        ({"remote": "git@github.com:acme/*"}, True),
        ({"remote": "https://github.com/acme/api.git"}, True),
        ({"remote": "https://github.com/"}, True),
        ({"remote": "*/acme"}, True),
        ({"remote": "github.com/ac"}, False),
    ],
)
def test_a_pattern_covers_what_is_below_it(pattern, matches):
    rule = ProjectRule(**pattern, mode=Mode.OFF)

    policy = policy_for([rule], [Path("/src/acme/api/src")], ["github.com/acme/api"])

    assert (policy.mode is Mode.OFF) == matches
