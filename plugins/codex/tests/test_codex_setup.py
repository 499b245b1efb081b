import json
from pathlib import Path

import pytest
import tomlkit

from memorax import sdk
from memorax_codex import payloads, plugin

COMMAND = "/opt/mémoire/memorax-hook codex"
# As `hooks/list` of Codex 0.177.3 gives it for the Stop hook with this command.
STOP_HASH = "sha256:e58a572d2f54d7fd2dcc2f832a83a1351b7754ce5db5c469d97eae55073c8d90"
# Likewise for the two hooks whose timeout Codex caps, and the two of the moments.
LATE_HASHES = {
    "post_tool_use": "sha256:e1cebd195325cc854f30268fbd626900dc1af7f6821dbdc59fcc809ff1b82d85",
    "subagent_start": "sha256:a37a929f538c0365a1007f53745704e0ca9090223070aa21530dbaa0911b5a20",
    "interrupt": "sha256:38ab6aef5680cb13ac3b7f7d25fcf06667c45a1bf43a38b27a0bfb3677ef6211",
    "session_end": "sha256:8fcfe340760065d12c95291a15eb4d0ed89a8bb332e3212af8d816b85b25474a",
}


def edits(client, command=COMMAND):
    runtime = sdk.HookRuntime(
        argv=tuple(command.split()),
        shell_command=command,
        marker="memorax-hook",
        folder=Path(),
        mcp_argv=(command.split()[0], "--mcp", "codex"),
        skill={},
    )
    return plugin.memorax_integration(client, runtime)


def set_up(client, command=COMMAND):
    for edit in edits(client, command):
        edit.apply()


def uninstall(client):
    for edit in reversed(edits(client)):
        edit.undo()


def group(*commands):
    return {"hooks": [{"type": "command", "command": command} for command in commands]}


@pytest.fixture
def config(client):
    return client.config_home / "config.toml"


@pytest.fixture
def hooks(client):
    return client.config_home / "hooks.json"


def states(config):
    return tomlkit.parse(config.read_text("utf-8-sig")).unwrap()["hooks"]["state"]


def change_stop_groups(hooks, change):
    document = json.loads(hooks.read_text())
    change(document["hooks"]["Stop"])
    hooks.write_text(json.dumps(document))


def append(config, text):
    config.write_text(config.read_text() + text)


def entry(key, body):
    return f"\n[hooks.state.{json.dumps(key)}]\n{body}\n"


def test_the_plan_asks_for_trust_and_writes_nothing(client):
    plan = edits(client)

    assert [edit.is_applied() for edit in plan] == [False, False, False]
    assert "trust" in plan[1].describe()
    assert list(client.config_home.iterdir()) == []


def test_only_our_hooks_are_trusted(client, config, hooks):
    hooks.write_text(json.dumps({"hooks": {"Stop": [group("other")]}}))

    set_up(client)

    places = [
        "session_start:0:0",
        "user_prompt_submit:0:0",
        "post_tool_use:0:0",
        "subagent_start:0:0",
        "stop:1:0",
        "interrupt:0:0",
        "session_end:0:0",
    ]
    assert states(config).keys() == {f"{hooks}:{place}" for place in places}
    assert states(config)[f"{hooks}:stop:1:0"] == {"trusted_hash": STOP_HASH}


@pytest.mark.parametrize(
    "text",
    [
        "\n",
        'model = "x"',
        '# mine\nmodel   =  "x" # why\n\n\n[tui]\nkeys = { a = 1 }\n# last\n\n',
        '\ufeffmodel = "x"\r\n[tui]\r\n',
        '[hooks.state]\n[hooks.state."a"]\ntrusted_hash = "1"\n[tui]\n[[hooks.Stop]]\n',
        'hooks.state."a".trusted_hash = "1"\n',
        "hooks = {}\n",
        "mcp_servers = {}\n",
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\n',
        '[mcp_servers]\nother = { command = "x" }\n[tui]\n',
        '[mcp_servers.memorax-cloud]\ncommand = "x"\n[tui]\n# last\n',
        "hooks = { Stop = [] }\n",
        '# state = { }\nhooks = { state = { "a" = { enabled = false } } }\n',
        "hooks = {\n  state = {}, # none yet\n}\n",
        "[hooks]\nstate = { }\n[tui]\nstate = {}\n",
        "[hooks.state.'HOOKS:stop:0:0']\ntrusted_hash = 'sha256:gone' # old tool\n",
    ],
)
def test_any_spelling_of_the_config_comes_back_byte_for_byte(client, config, hooks, text):
    before = text.replace("HOOKS", str(hooks)).encode()
    config.write_bytes(before)

    set_up(client)
    assert states(config)[f"{hooks}:stop:0:0"] == {"trusted_hash": STOP_HASH}
    assert all(edit.is_applied() for edit in edits(client))
    uninstall(client)

    assert config.read_bytes() == before


def test_a_changed_command_is_trusted_anew_and_leaves_nothing_behind(client, config, hooks):
    set_up(client, "/old/memorax-hook codex")

    set_up(client)
    assert states(config)[f"{hooks}:stop:0:0"] == {"trusted_hash": STOP_HASH}
    uninstall(client)

    assert list(client.config_home.iterdir()) == []


def test_an_update_trusts_the_new_hooks_and_keeps_the_old_ones(client, config, hooks, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(payloads, "TIMEOUTS", {"Stop": 10})
        set_up(client)
    assert [edit.is_applied() for edit in edits(client)] == [False, False, True]

    set_up(client)

    for event, listed in {"stop": STOP_HASH, **LATE_HASHES}.items():
        assert states(config)[f"{hooks}:{event}:0:0"] == {"trusted_hash": listed}


def test_what_the_user_wrote_below_our_entries_stays(client, config):
    set_up(client)
    append(config, "# a note\nenabled = false\n\n# about the UI\n[tui]\n")

    uninstall(client)

    assert config.read_text() == "# a note\n\n# about the UI\n[tui]\n"


def test_hooks_behind_ours_keep_their_state_through_uninstall(client, config, hooks):
    set_up(client)
    change_stop_groups(hooks, lambda groups: groups.extend([group("a"), group("b", "c")]))
    append(config, entry(f"{hooks}:stop:2:0", 'trusted_hash = "b"'))
    append(config, entry(f"{hooks}:stop:2:1", "enabled = false"))

    uninstall(client)
    uninstall(client)

    assert json.loads(hooks.read_text()) == {"hooks": {"Stop": [group("a"), group("b", "c")]}}
    assert states(config) == {
        f"{hooks}:stop:1:0": {"trusted_hash": "b"},
        f"{hooks}:stop:1:1": {"enabled": False},
    }


def test_a_hook_inside_our_group_keeps_its_trust(client, config, hooks):
    set_up(client)
    change_stop_groups(hooks, lambda groups: groups[0]["hooks"].extend(group("a")["hooks"]))
    append(config, entry(f"{hooks}:stop:0:1", 'trusted_hash = "a"'))

    uninstall(client)

    assert states(config) == {f"{hooks}:stop:0:0": {"trusted_hash": "a"}}


def test_dropping_a_duplicate_of_ours_keeps_the_trust_behind_it(client, config, hooks):
    hooks.write_text(json.dumps({"hooks": {"Stop": [group(COMMAND), group(COMMAND), group("a")]}}))
    config.write_text(entry(f"{hooks}:stop:2:0", 'trusted_hash = "a"'))

    set_up(client)

    assert states(config)[f"{hooks}:stop:1:0"] == {"trusted_hash": "a"}


def test_setup_repairs_trust_after_another_tool_went_in_front(client, config, hooks):
    set_up(client)
    change_stop_groups(hooks, lambda groups: groups.insert(0, group("a")))
    assert [edit.is_applied() for edit in edits(client)] == [True, False, True]

    set_up(client)

    assert f"{hooks}:stop:0:0" not in states(config)
    assert states(config)[f"{hooks}:stop:1:0"] == {"trusted_hash": STOP_HASH}


def test_trust_is_withdrawn_even_if_the_hooks_file_is_gone(client, config, hooks):
    set_up(client)
    hooks.unlink()

    uninstall(client)

    assert not config.exists()


def test_a_symlinked_home_is_trusted_under_both_names(client, config, hooks, tmp_path):
    real = client.config_home.rename(tmp_path / "dotfiles")
    client.config_home.symlink_to(real)

    set_up(client)

    assert {f"{hooks}:stop:0:0", f"{real / 'hooks.json'}:stop:0:0"} <= states(config).keys()


def test_codex_home_is_honoured_and_resolved(client, tmp_path, monkeypatch):
    (real := tmp_path / "elsewhere").mkdir()
    (tmp_path / "link").symlink_to(real)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "link"))

    set_up(*plugin.memorax_clients())

    assert f"{real / 'hooks.json'}:stop:0:0" in states(real / "config.toml")
    assert list(client.config_home.iterdir()) == []


def test_a_server_added_behind_ours_survives_setup_and_uninstall(client, config):
    set_up(client)
    append(config, 'tool_timeout_sec = 5\n\n[mcp_servers.memorax.env]\nA = "1"\n')
    append(config, other := '\n# theirs\n[mcp_servers.other]\ncommand = "x"\n')
    assert all(edit.is_applied() for edit in edits(client))

    set_up(client, "/new/memorax-hook codex")
    assert tomlkit.parse(config.read_text())["mcp_servers"]["memorax"] == {
        "command": "/new/memorax-hook",
        "args": ["--mcp", "codex"],
        "tool_timeout_sec": 5,
        "env": {"A": "1"},
    }
    uninstall(client)

    assert config.read_text() == other.lstrip()


def test_a_strangers_server_of_our_name_is_left_alone(client, config):
    config.write_text(theirs := '[mcp_servers.memorax]\ncommand = "other"\n')

    with pytest.raises(sdk.Unreadable, match="not written by MemoraX"):
        set_up(client)
    uninstall(client)

    assert config.read_text() == theirs


@pytest.mark.parametrize(
    ("meta", "session"),
    [({"sessionId": "s", "threadId": "t"}, "s"), ({"threadId": "t"}, "t"), ({}, None)],
)
def test_a_tool_call_names_its_session(meta, session):
    assert plugin.memorax_identify_session(sdk.ToolCall(environment={}, meta=meta)) == session


def test_a_broken_config_is_named_with_its_line_and_left_alone(client, config):
    config.write_text('model = "x"\nbroken = \n')

    with pytest.raises(sdk.Unreadable, match=r"config\.toml.*line 2"):
        edits(client)[1].apply()

    assert config.read_text() == 'model = "x"\nbroken = \n'


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        ("", []),
        ("[features]\nhooks = false\n", ["all hooks"]),
        ("[features]\ncodex_hooks = false\n", ["all hooks"]),
        ("[features]\ncodex_hooks = false\nhooks = true\n", []),
        ("[hooks.state.'HOOKS:stop:0:0']\nenabled = false\n", ["Stop hook"]),
        ("[hooks.state.'HOOKS:stop:1:0']\nenabled = false\n", []),
    ],
)
def test_hooks_that_are_switched_off_stay_off_and_are_named(client, config, hooks, text, problems):
    config.write_text(text.replace("HOOKS", str(hooks)))
    set_up(client)

    for finding, problem in zip(plugin.memorax_diagnose(client), problems, strict=True):
        assert problem in finding.problem


def test_a_key_that_makes_codex_ignore_the_hooks_file_is_named(client, hooks):
    hooks.write_text('{"version": 1}')
    set_up(client)

    [finding] = plugin.memorax_diagnose(client)

    assert '"version"' in finding.problem
