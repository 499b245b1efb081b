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


def edits(folder):
    runtime = sdk.HookRuntime(
        argv=("run",),
        shell_command="run",
        marker="run",
        folder=folder,
        mcp_argv=("run", "--mcp"),
        skill={"SKILL.md": "Search."},
    )
    return list(plugin.memorax_integration(client(), runtime))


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

    for edit in edits(tmp_path):
        edit.apply()

    hooks = json.loads((tmp_path / "moved" / "settings.json").read_text())["hooks"]
    assert {"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"} < set(hooks)
    assert "memorax" in json.loads((tmp_path / "moved/.claude.json").read_text())["mcpServers"]
    assert (tmp_path / "moved/skills/memorax/SKILL.md").exists()
    assert list(tmp_path.glob(".claude*")) == []


@pytest.mark.parametrize(
    "permissions",
    [{"allow": ["Bash(ls)"]}, {"allow": [], "deny": []}, {"deny": ["mcp__memorax__forget"]}],
)
def test_our_tools_are_allowed_beside_the_users_rules_until_uninstall(tmp_path, permissions):
    path = tmp_path / ".claude/settings.json"
    write(path, before := json.dumps({"permissions": permissions}, indent=2))

    for edit in edits(tmp_path):
        edit.apply()
    allowed = [*permissions.get("allow", []), "mcp__memorax"]
    assert json.loads(path.read_text())["permissions"] == permissions | {"allow": allowed}
    for edit in reversed(edits(tmp_path)):
        edit.undo()

    assert path.read_text() == before


def test_the_plan_says_that_tools_will_run_unasked(tmp_path):
    assert any("without asking" in edit.describe() for edit in edits(tmp_path))


@pytest.mark.parametrize(
    ("environment", "session"), [({"CLAUDE_CODE_SESSION_ID": "s"}, "s"), ({}, None)]
)
def test_a_tool_call_names_its_session(environment, session):
    call = sdk.ToolCall(environment=environment, meta={})

    assert plugin.memorax_identify_session(call) == session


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


@pytest.mark.parametrize(
    ("version", "later"),
    [
        ("2.0.10", []),
        ("2.1.5", ["SubagentStart", "PostToolUseFailure"]),
        ("2.1.358", ["SubagentStart", "PostToolUseFailure", "StopFailure"]),
    ],
)
def test_no_event_is_named_that_the_installed_version_would_reject(
    tmp_path, monkeypatch, version, later
):
    (program := tmp_path / version).touch(mode=0o755)
    (tmp_path / "claude").symlink_to(program)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))

    for edit in edits(tmp_path):
        edit.apply()

    hooks = json.loads((tmp_path / "config" / "settings.json").read_text())["hooks"]
    assert list(hooks)[5:] == later
    assert "Bash" in hooks["PostToolUse"][0]["matcher"].split("|")
