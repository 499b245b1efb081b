import json
import sys

import pytest

from memorax import sdk
from memorax_trae import plugin


@pytest.fixture(autouse=True)
def _scratch_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def edits(folder, launcher="memorax-hook"):
    argv = (launcher, "trae")
    runtime = sdk.HookRuntime(
        argv=argv,
        shell_command=" ".join(argv),
        marker="memorax-hook",
        folder=folder,
        mcp_argv=(launcher, "--mcp", "trae"),
        skill={"SKILL.md": "Search first."},
    )
    return list(plugin.memorax_integration(runtime))


@pytest.mark.parametrize(
    ("present", "homes"),
    [
        (".trae-cn", [".trae-cn"]),
        ("Applications/Trae CN.app", [".trae-cn"]),
        (".trae", [".trae-cn", ".trae"]),
        (".local/share/applications/trae.desktop", [".trae-cn", ".trae"]),
    ],
)
def test_either_edition_is_found_and_connected(tmp_path, present, homes):
    (tmp_path / present).mkdir(parents=True)
    [client] = plugin.memorax_clients()

    assert client.installed
    assert [edit.path for edit in edits(tmp_path)] == [
        tmp_path / home / name
        for home in homes
        for name in ("hooks.json", "skills/memorax/SKILL.md")
    ]


def test_on_windows_the_command_is_quoted_for_powershell(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    edit = edits(tmp_path, r"C:\Users\O'Neil $x\memorax-hook")[0]

    [handler] = json.loads(edit.added(""))["hooks"]["Stop"][0]["hooks"]

    assert r"{ & 'C:\Users\O''Neil $x\memorax-hook' 'trae' 2>" in handler["command"]
