import pytest
import yaml

from memorax import sdk
from memorax_dsh import patch_file, plugin

PATCH_FILES = {
    "empty list": b"[]\n",
    "empty list under comments, no line end": b"# mine\n[ ] # none yet",
    "flow": b"[{id: tool-web, disabled: true}]\n",
    "flow on several lines": b"[ # mine\n  {id: a},\n  {id: b},\n]\n",
    "flow after a document marker": b"--- []\n...\n",
    "comments only": b"# mine\n# - id: a\n",
    "document marker only": b"---",
    "blank": b"\n",
    "block, no line end": b"- id: a",
    "indented": b"# mine\n   - id: a\n     disabled: true\n",
    "code": b"- id: a\n  config:\n    mode: !!js process.env.MODE || 'off'\n",
    "document markers": b"%YAML 1.2\n# mine\n--- # rows\n- id: a\n...\n",
    "open block scalar": b"- id: a\n  text: |+\n    kept\n\n",
    "windows": b"\xef\xbb\xbf# \xe5\x8f\x91\r\n- id: a\r\n",
}


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path))
    [client] = plugin.memorax_clients()
    return client


@pytest.fixture
def row(client):
    return patch_file.PluginRow(
        client.config_home / "cordis.patch.yml",
        client.config_home / "it's #1" / "plugin.mjs",
        ("/it's #1/hook", "--mcp", "dsh"),
    )


def rows(edit):
    return yaml.load(edit.read(), yaml.BaseLoader) or []


@pytest.mark.parametrize("before", PATCH_FILES.values(), ids=PATCH_FILES)
def test_our_row_precedes_the_users_and_leaves_without_a_trace(row, before):
    row.path.write_bytes(before)
    theirs = rows(row)

    row.apply()

    ours, *rest = rows(row)
    assert ours["insert"][0]["name"] == row.module.as_uri()
    assert ours["insert"][1]["config"] == {
        "serverName": "memorax",
        "transport": "stdio",
        "command": "/it's #1/hook",
        "args": ["--mcp", "dsh"],
    }
    assert rest == theirs
    assert row.is_applied()
    row.undo()
    assert row.path.read_bytes() == before


def test_uninstall_leaves_no_empty_file(row):
    row.apply()
    row.undo()

    assert not row.path.exists()


def test_uninstall_leaves_a_list_when_the_users_rows_have_gone(row):
    row.path.write_text("- id: a\n")
    row.apply()
    row.path.write_text(row.read().replace("- id: a", "# - id: a"))

    row.undo()

    assert row.read() == "[]\n# - id: a\n"


def test_uninstall_leaves_a_list_behind_a_symlink(row, tmp_path):
    row.path.symlink_to(tmp_path / "dotfile.yml")
    row.apply()

    row.undo()

    assert row.read() == "[]\n"


def test_setup_from_another_memorax_home_replaces_the_row(row, tmp_path):
    row.apply()
    moved = patch_file.PluginRow(row.path, tmp_path / "moved.mjs", ("moved",))

    moved.apply()

    assert [each["insert"][0]["name"] for each in rows(row)] == [moved.module.as_uri()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- id: a\n- [b\n", "not valid YAML"),
        ("- id: a\n\0", "line 2"),
        ("- id: a\n---\n- id: b\n", "line 2"),
        ("id: a\n", "expected a list"),
        ("!!seq\n- id: a\n", "cannot add a row"),
        ("# >>> MemoraX\n- id: a\n", "no partner"),
        ("- insert: [{id: memorax, name: x}]\n", "outside the markers"),
        ("- insert: [{id: memorax-mcp, name: x}]\n", "outside the markers"),
        ("- insert: [{id: mine, config: {serverName: memorax}}]\n", "outside the markers"),
    ],
)
def test_a_file_that_cannot_take_the_row_is_refused_unchanged(row, text, cause):
    row.path.write_text(text)

    with pytest.raises(sdk.Unreadable, match=cause):
        row.apply()

    assert row.read() == text


def test_diagnosis_names_the_row_that_switches_memorax_off(client, row):
    row.apply()
    assert not list(plugin.memorax_diagnose(client))

    row.path.write_text(row.read() + "- {id: memorax, disabled: true}\n")

    [finding] = plugin.memorax_diagnose(client)
    assert "line 11" in finding.hint


def test_diagnosis_names_an_invalid_patch_file(client, row):
    row.path.write_text("- [")

    [finding] = plugin.memorax_diagnose(client)

    assert "not valid YAML" in finding.problem
