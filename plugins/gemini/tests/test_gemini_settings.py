"""What `doctor` finds in the settings, and which files the client loads by itself."""

import json

import pytest

from memorax_gemini import plugin, settings


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / ".gemini").mkdir()
    (tmp_path / "project/.gemini").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path))
    monkeypatch.delenv("GEMINI_CLI_TRUST_WORKSPACE", raising=False)
    (client,) = plugin.memorax_clients()
    return client.config_home


def problems(home):
    return " ".join(finding.problem for finding in settings.findings(home))


@pytest.mark.parametrize(
    ("native", "named"),
    [
        ({"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ({"hooksConfig": {"disabled": ["memorax"]}}, "hooksConfig.disabled"),
        ({"mcp": {"allowed": ["other"]}}, "mcp.allowed"),
        ({"mcp": {"excluded": ["memorax"]}}, "excluded"),
    ],
)
def test_a_setting_that_turns_us_off_is_named(home, native, named):
    assert not problems(home)

    (home / "settings.json").write_text(f"// mine\n{json.dumps(native)}")

    assert named in problems(home)


def test_a_project_may_turn_hooks_on_again(home, tmp_path):
    (home / "settings.json").write_text('{"hooksConfig": {"enabled": false}}')
    (tmp_path / "project/.gemini/settings.json").write_text('{"hooksConfig": {"enabled": true}}')

    assert not problems(home)


def test_the_longest_trust_rule_decides(home, tmp_path):
    rules = {str(tmp_path): "DO_NOT_TRUST"}
    (home / "trustedFolders.json").write_text(json.dumps(rules))
    assert "does not trust" in problems(home)

    rules[str(tmp_path / "project")] = "TRUST_FOLDER"
    (home / "trustedFolders.json").write_text(json.dumps(rules))
    assert not problems(home)


def test_instructions_are_loaded_up_to_the_repositorys_root(home, tmp_path):
    root, folder = tmp_path / "project", tmp_path / "project/api"
    (root / ".git").mkdir()
    (home / "settings.json").write_text('{"context": {"fileName": "AGENTS.md"}}')
    (home / "projects.json").write_text(json.dumps({"projects": {str(folder): "api"}}))

    assert set(settings.instructions(home, folder)) == {
        *(place / name for place in (home, root, folder) for name in ("AGENTS.md", "GEMINI.md")),
        home / "tmp/api/memory/MEMORY.md",
    }
