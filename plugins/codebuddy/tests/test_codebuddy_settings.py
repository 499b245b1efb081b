import json

import pytest

from memorax import sdk
from memorax_codebuddy import clients, plugin


@pytest.fixture(autouse=True)
def _scratch_home(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    for variable in ("CODEBUDDY_CONFIG_DIR", "WORKBUDDY_CONFIG_DIR", "WORKBUDDY_USER_DATA_DIR"):
        monkeypatch.delenv(variable, raising=False)


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def edit_of(client):
    argv = ("memorax-hook", client.id)
    runtime = sdk.HookRuntime(
        argv=argv, shell_command=" ".join(argv), marker=argv[0], folder=client.config_home
    )
    [edit] = plugin.memorax_integration(client, runtime)
    return edit


def test_each_client_is_found_by_its_own_root(tmp_path):
    (tmp_path / ".workbuddy").mkdir()
    found = {client.id: client.installed for client in plugin.memorax_clients()}
    assert found == {"codebuddy": False, "workbuddy": True}


def test_the_alias_that_workbuddy_exports_does_not_move_codebuddy(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEBUDDY_CONFIG_DIR", str(tmp_path / "moved"))
    assert clients.codebuddy().config_home == tmp_path / "moved"
    monkeypatch.setenv("WORKBUDDY_CONFIG_DIR", str(tmp_path / "moved"))
    assert clients.codebuddy().config_home == tmp_path / ".codebuddy"
    assert clients.workbuddy().config_home == tmp_path / "moved"


def test_a_shared_root_serves_codebuddy_alone(tmp_path):
    write(tmp_path / ".codebuddy/projects/p/damaged.jsonl", [])
    (tmp_path / ".workbuddy").symlink_to(tmp_path / ".codebuddy")
    codebuddy, workbuddy = plugin.memorax_clients()
    edit_of(codebuddy).apply()

    with pytest.raises(sdk.Unreadable, match="can serve only one"):
        edit_of(workbuddy).apply()
    edit_of(workbuddy).undo()

    assert edit_of(codebuddy).is_applied()
    assert not workbuddy.installed
    assert list(plugin.memorax_sessions(codebuddy, None))
    assert not list(plugin.memorax_sessions(workbuddy, None))


def test_disabled_hooks_are_reported_unless_the_project_enables_them(tmp_path):
    write(tmp_path / ".codebuddy/settings.json", {"disableAllHooks": True})
    [finding] = plugin.memorax_diagnose(clients.codebuddy())
    assert str(tmp_path / ".codebuddy/settings.json") in finding.problem
    assert not list(plugin.memorax_diagnose(clients.workbuddy()))

    write(tmp_path / "project/.codebuddy/settings.local.json", {"disableAllHooks": False})
    assert not list(plugin.memorax_diagnose(clients.codebuddy()))


@pytest.mark.parametrize(
    ("name", "projectless"),
    [
        ("WorkBuddy/2026-03-01-09-30-00", True),
        ("chats/2026-03-01-09-30-00", True),
        ("WorkBuddy/2026-02-30-09-30-00", False),
        ("WorkBuddy/2026-3-1-9-30-0", False),
        ("WorkBuddy/2026-03-01-09-30-00/site", False),
        ("WorkBuddy/report", False),
        ("other/2026-03-01-09-30-00", False),
    ],
)
def test_only_workbuddys_chat_folders_are_projectless(tmp_path, name, projectless):
    config = {"defaultWorkspacePath": str(tmp_path / "chats")}
    write(tmp_path / ".workbuddy/app/app-config.json", config)
    folder = tmp_path.resolve() / name

    found = plugin.memorax_recognize_scope(clients.workbuddy(), folder)

    assert found == (sdk.Workspace(folder=folder, projectless=True) if projectless else None)
    assert plugin.memorax_recognize_scope(clients.codebuddy(), folder) is None
