"""Editors and apps that take the MCP server alone."""

import json
import subprocess
from pathlib import Path

import pytest

from memorax.lifecycle.integration import Integration, apply_all
from memorax.plugins.discovery import discover
from tests.support.mcp_client import McpClient, mcp
from tests.support.repository import Repo
from tests.test_lifecycle import machine_in

CLINE = "settings/cline_mcp_settings.json"
COMMENTED = (
    b'// mine\r\n{\r\n  "theme": "One Dark", /* for now */\r\n  "%s": {"other": {},},\r\n}\r\n'
)


@pytest.mark.parametrize(
    ("host", "name", "key"),
    [
        ("vscode", ".config/Code/User/mcp.json", "servers"),
        ("zed", ".config/zed/settings.json", "context_servers"),
        ("windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers"),
        ("windsurf", ".config/devin/mcp_config.json", "mcpServers"),
        ("cline", f".cline/data/{CLINE}", "mcpServers"),
        ("cline", f".config/Code/User/globalStorage/saoudrizwan.claude-dev/{CLINE}", "mcpServers"),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"),
    ],
)
def test_a_host_is_found_and_connected_and_gets_its_comments_back(
    tmp_path, monkeypatch, host, name, key
):
    machine = machine_in(tmp_path, monkeypatch)
    assert not discover().adapter(host).client.installed
    machine.write(name, COMMENTED % key.encode())
    before = machine.snapshot()
    assert name in machine.run("setup", "--dry-run")

    apply_all([Integration.of(machine.home, discover().adapter(host))])

    text = (machine.user_home / name).read_text()
    assert all(part in text for part in ("// mine", "/* for now */", '"other"', f'"{host}"'))
    assert machine.snapshot().keys() == before.keys()
    assert "connected, tools only" in machine.run("status")
    machine.run("uninstall", "--yes")
    assert machine.snapshot() == before


@pytest.mark.slow
def test_the_entries_work_as_a_desktop_app_starts_them(fresh, repo):
    fresh.run("setup", "--client", "claude-desktop", "--yes")
    fresh.add("The queue is called heron")
    written = (fresh.user_home / ".config/Claude/claude_desktop_config.json").read_text()

    for config in (written, fresh.run("mcp", "--print-config").stdout):
        entry = json.loads(config)["mcpServers"]["memorax"]
        where = {"cwd": "/", "env": {"HOME": str(fresh.user_home), **entry.get("env", {})}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([entry["command"], *entry["args"]], **where, **pipes) as server:
            assert "heron" in McpClient(server, [repo.path]).call("search", query="the queue")


def test_the_roots_decide_the_project_and_its_rules(memorax, repo, tmp_path):
    other = Repo.create(tmp_path / "an other é").path

    with mcp(memorax, cwd=Path("/"), roots=[tmp_path / "gone", other, repo.path]) as host:
        host.call("save", text="first")
        host.roots = [repo.path]
        host.call("save", text="second")
        memorax.run("off")
        assert "rules" in host.call("search", query="second", fails=True)

    assert (memorax.texts(other), memorax.texts()) == (["first"], ["second"])


@pytest.mark.slow
def test_without_roots_it_is_the_users_choice_or_no_project(memorax, repo):
    chosen = {"MEMORAX_PROJECT": str(repo.path)}
    for text, variables in (("Chats belong nowhere", {}), ("Chosen", chosen)):
        with mcp(memorax, "--client", "zed", cwd=Path("/"), env=variables) as host:
            host.call("save", text=text)

    assert memorax.texts() == ["Chosen"]
    scopes = {line.get("text"): line["scope"] for line in memorax.export("--all")}
    assert scopes["Chats belong nowhere"] == "general"
