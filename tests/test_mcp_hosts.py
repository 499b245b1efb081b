"""Editors and apps that take the MCP server alone."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from mcp import Client, StdioServerParameters, types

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


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_official_sdks_client_gets_tools_and_is_asked_for_its_roots(memorax, repo, mode):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=repo.path.as_uri())])

    async def talk():
        command = {"command": sys.executable, "args": ["-m", "memorax", "mcp"]}
        server = StdioServerParameters(**command, env=memorax.env, cwd="/")
        async with Client(server, mode=mode, list_roots_callback=roots) as client:
            assert "save" in [tool.name for tool in (await client.list_tools()).tools]
            assert (await client.call_tool("show", {"id": 7})).is_error
            assert not (await client.call_tool("save", {"text": "Café at four"})).is_error

    asyncio.run(talk())

    assert memorax.texts() == ["Café at four"]


def test_the_server_passes_over_noise_and_roots_that_are_no_folders(memorax, repo):
    remote = SimpleNamespace(as_uri=lambda: "vscode-remote://ssh/work")
    with mcp(memorax, cwd=Path("/"), roots=[remote, repo.path]) as host:
        host.process.stdin.write(b"\xff not JSON\n[]\n")
        host.send({"id": 2, "method": "server/discover"})
        assert json.loads(host.process.stdout.readline())["error"]["code"] == -32601
        host.call("save", text="here")

    assert memorax.texts() == ["here"]


def test_tools_are_listed_without_starting_a_backend(fresh):
    with mcp(fresh) as host:
        assert "task" in [tool["name"] for tool in host.request("tools/list")["tools"]]

    assert not fresh.backends()
