import json
import sys

import pytest

from memorax import sdk
from memorax_opencode import plugin


def edits(home):
    [client] = plugin.memorax_clients()
    runtime = sdk.HookRuntime(
        argv=("our-hook",),
        shell_command="",
        marker="our-hook",
        folder=home,
        mcp_argv=("our-hook", "--mcp"),
        skill={"SKILL.md": "Search first."},
    )
    return list(plugin.memorax_integration(client, runtime))


def test_setup_writes_into_the_folder_that_always_loads(home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("OPENCODE_CONFIG_DIR", str(home / "extra"))

    assert [edit.path for edit in edits(home)] == [
        home / "config/opencode" / name
        for name in ("plugins/memorax.js", "opencode.json", "skills/memorax/SKILL.md")
    ]


def test_the_mcp_server_joins_commented_settings_and_leaves_without_a_trace(home):
    before = '{\n  // mine\n  "mcp": {\n    "other": {"enabled": false}\n  }\n}\n'
    edit = edits(home)[1]
    edit.path.parent.mkdir(parents=True)
    edit.path.write_text(before)

    edit.apply()

    assert json.loads(edit.read().replace("// mine", ""))["mcp"] == {
        "other": {"enabled": False},
        "memorax": {"type": "local", "command": ["our-hook", "--mcp"]},
    }
    edit.undo()
    assert edit.read() == before


def test_a_users_plugin_of_the_same_name_is_left_alone(home):
    edit = edits(home)[0]
    edit.path.parent.mkdir(parents=True)
    edit.path.write_text("// mine")

    with pytest.raises(sdk.Unreadable):
        edit.apply()
    edit.undo()

    assert edit.path.read_text() == "// mine"


@pytest.mark.parametrize(("value", "count"), [("1", 1), ("True", 1), ("0", 0), ("", 0)])
def test_pure_mode_is_diagnosed(monkeypatch, value, count):
    monkeypatch.setenv("OPENCODE_PURE", value)

    assert len(list(plugin.memorax_diagnose())) == count


def test_only_the_default_project_itself_is_projectless(home):
    folder = home / "Documents/Default Project"

    assert plugin.memorax_recognize_scope(folder) == sdk.Workspace(folder=folder, projectless=True)
    assert plugin.memorax_recognize_scope(folder / "app") is None
    assert plugin.memorax_recognize_scope(home / "Default Project") is None


@pytest.mark.skipif(sys.platform != "linux", reason="user-dirs.dirs is a Linux file")
def test_the_default_project_follows_a_translated_documents_folder(home):
    (home / ".config").mkdir()
    (home / ".config/user-dirs.dirs").write_text('XDG_DOCUMENTS_DIR="$HOME/Dokumente"\n')

    assert plugin.memorax_recognize_scope(home / "Dokumente/Default Project").projectless
