import json

import pytest

from memorax import sdk
from memorax_claude import plugin, settings


@pytest.fixture(autouse=True)
def _scratch_home(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    for variable in ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(settings, "_MANAGED_FOLDER", tmp_path / "managed")


def client():
    return next(iter(plugin.memorax_clients()))


def problems():
    return [finding.problem for finding in plugin.memorax_diagnose(client())]


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)


def test_the_client_counts_as_installed_once_its_home_exists(tmp_path):
    assert not client().installed
    (tmp_path / ".claude").mkdir()
    assert client().installed


def test_setup_follows_claude_config_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved"))
    runtime = sdk.HookRuntime(argv=("run",), shell_command="run", marker="run", folder=tmp_path)

    for edit in plugin.memorax_integration(client(), runtime):
        edit.apply()

    hooks = json.loads((tmp_path / "moved" / "settings.json").read_text())["hooks"]
    assert list(hooks) == ["SessionStart", "UserPromptSubmit", "Stop"]
    assert not (tmp_path / ".claude").exists()


@pytest.mark.parametrize(
    ("file", "key"),
    [
        (".claude/settings.json", "disableAllHooks"),
        ("project/.claude/settings.json", "disableAllHooks"),
        ("project/.claude/settings.local.json", "disableAllHooks"),
        ("managed/managed-settings.json", "disableAllHooks"),
        ("managed/managed-settings.json", "allowManagedHooksOnly"),
    ],
)
def test_a_setting_that_silences_hooks_is_named_with_its_file(tmp_path, file, key):
    write(tmp_path / file, json.dumps({key: False}))
    assert problems() == []

    write(tmp_path / file, json.dumps({key: True}))

    [problem] = problems()
    assert problem.startswith(f'{tmp_path / file} sets "{key}"')


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"])
def test_a_variable_that_silences_hooks_is_named(monkeypatch, variable):
    monkeypatch.setenv(variable, "1")

    [problem] = problems()
    assert variable in problem


def test_unreadable_project_settings_are_no_finding(tmp_path):
    write(tmp_path / "project/.claude/settings.json", "{")

    assert problems() == []
