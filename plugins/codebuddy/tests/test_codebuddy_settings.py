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


def edits_of(client):
    argv = ("memorax-hook", client.id)
    runtime = sdk.HookRuntime(
        argv=argv,
        shell_command=" ".join(argv),
        marker=argv[0],
        folder=client.config_home,
        mcp_argv=(argv[0], "--mcp", client.id),
        skill={"SKILL.md": "Search first."},
    )
    return list(plugin.memorax_integration(client, runtime))


def set_up(client):
    for edit in edits_of(client):
        edit.apply()


def uninstall(client):
    for edit in reversed(edits_of(client)):
        edit.undo()


def files(folder):
    return {path: path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "existing", "in_use"),
    [
        ("codebuddy", [], ".codebuddy/.mcp.json"),
        ("codebuddy", [".codebuddy.json"], ".codebuddy.json"),
        ("codebuddy", [".codebuddy/mcp.json", ".codebuddy.json"], ".codebuddy/mcp.json"),
        ("workbuddy", [".codebuddy.json"], ".workbuddy/mcp.json"),
    ],
)
def test_the_mcp_server_joins_the_file_that_the_client_reads(tmp_path, name, existing, in_use):
    client = getattr(clients, name)()
    for file in existing:
        write(tmp_path / file, {"mcpServers": {"other": {"command": "other"}}})
    before = files(tmp_path)

    set_up(client)

    changed = {path for path, _ in files(tmp_path).items() - before.items()}
    root = client.config_home
    assert changed == {tmp_path / in_use, root / "settings.json", root / "skills/memorax/SKILL.md"}
    server = json.loads((tmp_path / in_use).read_text())["mcpServers"]["memorax"]
    assert server == {"type": "stdio", "command": "memorax-hook", "args": ["--mcp", name]}
    uninstall(client)
    assert files(tmp_path) == before


def test_uninstall_clears_an_mcp_file_that_a_newer_one_hides(tmp_path):
    write(tmp_path / ".codebuddy/mcp.json", {"mcpServers": {"other": {"command": "other"}}})
    before = files(tmp_path)
    set_up(clients.codebuddy())
    write(tmp_path / ".codebuddy/.mcp.json", {})

    uninstall(clients.codebuddy())

    assert files(tmp_path) == before | {tmp_path / ".codebuddy/.mcp.json": "{}"}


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
    set_up(codebuddy)

    with pytest.raises(sdk.Unreadable, match="can serve only one"):
        set_up(workbuddy)
    uninstall(workbuddy)

    assert all(edit.is_applied() for edit in edits_of(codebuddy))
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
