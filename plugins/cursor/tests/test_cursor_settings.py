import json
import shlex
import subprocess

import pytest

from memorax import sdk
from memorax.lifecycle.originals import Originals
from memorax_cursor import plugin


@pytest.fixture
def hooks(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".cursor").mkdir()
    return tmp_path / ".cursor" / "hooks.json"


def edit_for(folder):
    argv = (str(folder / "memorax-hook"), "cursor")
    runtime = sdk.HookRuntime(
        argv=argv,
        shell_command=f"{shlex.join(argv)} 2>/dev/null || true",
        marker="memorax-hook",
        folder=folder,
        mcp_argv=argv,
        skill={},
    )
    return next(iter(plugin.memorax_integration(runtime)))


@pytest.mark.parametrize(
    "own",
    [
        "{}",
        '{"version": 1}',
        '{"theme": "dark"}',
        '{"version":1,"hooks":{"stop":[{"command":"./a"}],"preCompact":[],"sessionStart":[]}}',
        '{"version": 1, "hooks": {}}\n',
        '{"hooks": {}, "version": 1}\n',
        '{"hooks": null, "version": 1}\n',
        '{"hooks": {"stop": []}, "version": 1}\n',
        '{\n\t// mine\n\t"version": 1,\n\t"hooks": {"stop": [{"command": "./a"} /* b */]}\n}',
    ],
)
def test_setup_leaves_a_file_that_cursor_loads_and_uninstall_restores_it(hooks, tmp_path, own):
    hooks.write_text(own)
    edit = edit_for(tmp_path)
    originals = Originals().before_applying([edit])

    edit.apply()
    assert edit.is_applied()
    assert not list(plugin.memorax_diagnose())

    originals.undo([edit])
    assert hooks.read_text() == own


def test_a_hook_added_after_setup_keeps_its_place_and_the_version(hooks, tmp_path):
    edit_for(tmp_path / "old").apply()
    file = json.loads(hooks.read_text())
    file["hooks"]["stop"].append(own := {"command": "./a"})
    hooks.write_text(json.dumps(file))

    (edit := edit_for(tmp_path / "new")).apply()
    assert json.loads(hooks.read_text())["hooks"]["stop"] == [edit.handlers["stop"], own]

    edit.undo()
    assert json.loads(hooks.read_text()) == {"version": 1, "hooks": {"stop": [own]}}


@pytest.mark.parametrize(("script", "printed"), [("cat", "{}\n"), ("exit 2", ""), (None, "")])
def test_the_line_gets_a_here_document_and_never_blocks(hooks, tmp_path, script, printed):
    (folder := tmp_path / "*it's odd*").mkdir()
    if script:
        (folder / "memorax-hook").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "memorax-hook").chmod(0o700)
    (edit := edit_for(folder)).apply()

    line = f"{edit.handlers['beforeSubmitPrompt']['command']} <<'EOF'\n{{}}\nEOF"

    assert subprocess.check_output(["sh", "-c", line], text=True) == printed
    assert not [mark for mark in ("//", "/*", "*/") if mark in hooks.read_text()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 1, "hooks": {"Stop": []}}', "knows Stop"),
        ('{"version": 1, "hooks": {"stop": [{"command": "open file:///a"}]}}', "inside strings"),
        ('{"version": 1, "hooks": {},}', "not valid"),
        ('{"hooks": {}}', "version"),
    ],
)
def test_doctor_names_what_voids_the_file(hooks, text, cause):
    hooks.write_text(text)
    [finding] = plugin.memorax_diagnose()
    assert cause in finding.problem


def test_rules_of_the_folders_above_are_loaded_too(tmp_path):
    (rules := tmp_path / ".cursor/rules").mkdir(parents=True)
    for name in ("true", "false"):
        (rules / f"{name}.mdc").write_text(f"---\nalwaysApply: {name}\n---\nBe brief")

    found = set(plugin.memorax_instructions(tmp_path / "app"))

    assert {tmp_path / "AGENTS.md", rules / "true.mdc"} <= found
    assert rules / "false.mdc" not in found
