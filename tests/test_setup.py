import json

import pytest

from tests.support.claude_session import ClaudeSession

FOREIGN = """{
\t"permissions": {"allow": ["Bash(ls:*)"]},
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{"hooks": [{"type": "command", "command": "first"}]},
\t\t\t{"matcher": "resume", "hooks": [{"type": "command", "command": "second"}]}
\t\t],
\t\t"Stop": [{"hooks": [{"type": "command", "command": "échoe"}]}]
\t}
}"""


@pytest.fixture
def settings(fresh):
    path = fresh.user_home / ".claude/settings.json"
    path.parent.mkdir()
    path.write_text(FOREIGN)
    return path


def integrated(product):
    return [client["id"] for client in product.json("status")["clients"] if client["integrated"]]


@pytest.mark.slow
def test_f24_setup_and_uninstall_leave_other_tools_entries_alone(fresh, settings):
    fresh.run("setup", "--yes")
    first = settings.read_text()
    assert integrated(fresh) == ["claude"]
    before, after = json.loads(FOREIGN), json.loads(first)
    assert after["permissions"]["allow"] == [*before["permissions"]["allow"], "mcp__memorax"]
    assert all(after["hooks"][event][:-1] == groups for event, groups in before["hooks"].items())

    assert "already connected" in fresh.run("setup", "--yes").stdout
    assert settings.read_text() == first

    fresh.add("kept")
    fresh.run("uninstall", "--yes")
    assert settings.read_text() == FOREIGN
    assert integrated(fresh) == []
    fresh.run("start")
    assert fresh.texts() == ["kept"]


@pytest.mark.parametrize("flags", [[], ["--dry-run", "--yes"]])
def test_without_consent_setup_only_shows_its_plan(fresh, settings, flags):
    shown = fresh.run("setup", *flags).stdout

    assert str(settings) in shown
    assert "model provider" in shown
    assert settings.read_text() == FOREIGN
    assert not fresh.root.exists()


@pytest.mark.parametrize(("answer", "connected"), [(b"n\n", []), (b"y\n", ["claude"])])
@pytest.mark.slow
def test_on_a_terminal_setup_asks(fresh, settings, answer, connected):
    fresh.run_typing(answer, "setup")

    assert integrated(fresh) == connected


def test_an_unreadable_settings_file_is_named_with_its_line_and_nothing_changes(fresh, settings):
    settings.write_text('{\n  "model": "opus",\n}')

    error = fresh.run("setup", "--yes", "--client", "codex", "--client", "claude", status=1).stderr

    assert f"{settings} is not valid JSON (line 3" in error
    assert settings.read_text() == '{\n  "model": "opus",\n}'
    assert not (fresh.user_home / ".codex").exists()


def test_a_failed_edit_takes_back_the_earlier_ones(fresh, settings):
    (fresh.user_home / ".codex").symlink_to(settings / "below a file")

    fresh.run("setup", "--yes", "--client", "claude", "--client", "codex", status=1)

    assert settings.read_text() == FOREIGN


def test_an_unknown_client_is_wrong_usage(fresh):
    assert "claude" in fresh.run("setup", "--client", "clod", status=2).stderr


@pytest.mark.slow
def test_without_the_model_setup_goes_on_and_search_runs_on_keywords(fresh, tmp_path):
    fresh.env["HF_HOME"] = str(tmp_path / "empty")

    assert "could not be downloaded" in fresh.run("setup", "--yes").stderr
    texts = {
        "超时": "连接池超时已改为三十秒",
        "トークン": "認証トークンの期限を延長した",
        "배포": "배포스크립트를 수정했다",
    }
    fresh.import_lines({"text": text} for text in texts.values())

    assert {query: fresh.search(query)[0]["text"] for query in texts} == texts  # F17
    status = fresh.json("status")
    assert (status["search"], status["pending"], status["memories"]) == ("keywords", 0, 3)


def test_f25_a_session_leaves_nothing_in_the_repository(memorax, repo):
    repo.commit("Add rules", {"AGENTS.md": "Be brief.\n", "src/a/b.py": ""})

    def snapshot():
        return {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")}

    before = snapshot()
    session = ClaudeSession(memorax, repo.path / "src/a")
    session.fire("SessionStart", source="startup")
    session.ask("what are the rules?")
    session.turn("what are the rules?", "Be brief.")
    for command in (["import", "--git"], ["status"], ["search", "rules"]):
        memorax.run(*command)

    assert snapshot() == before
