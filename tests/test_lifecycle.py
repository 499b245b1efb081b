import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memorax import __version__, sdk
from memorax.cli.main import memorax as command
from memorax.hook import relay
from memorax.lifecycle import automatic_updates, control, launcher
from memorax.lifecycle.integration import Integration, apply_all
from memorax.lifecycle.setup_record import connected_clients
from memorax.lifecycle.status import read_status
from memorax.plugins.discovery import discover
from memorax.settings.home import Home
from tests.support.claude_session import ClaudeSession
from tests.support.mcp_client import mcp

SECRET = "sk-the-users-own-key"


class Machine:
    """A user's files, with commands run in this process and no backend."""

    def __init__(self, folder):
        self.user_home = folder / "user"
        self.user_home.mkdir()
        self.home = Home(str(folder / "memorax home"))
        self.settings = self.user_home / ".claude/settings.json"

    def integrations(self, *clients):
        adapters = discover().adapters
        return [Integration.of(self.home, a) for a in adapters if a.client.id in clients]

    def connect(self, *clients):
        apply_all(self.integrations(*clients))
        launcher.install_launcher(self.home)

    def run(self, *args, status=0, **options):
        result = CliRunner().invoke(command, args, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result.output

    def write(self, name, data):
        path = self.user_home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def snapshot(self):
        paths = self.user_home.rglob("*")
        return {p: (p.is_file() and p.read_bytes(), p.lstat().st_mode) for p in paths}

    def problems(self):
        return " ".join(each.problem for each in read_status(self.home, self.user_home).findings)


def machine_in(folder, monkeypatch):
    machine = Machine(folder)
    for name in list(os.environ):
        if re.match("XDG_|MEMORAX|CLAUDE|CODE|COPILOT|CURSOR|DSH|GEMINI|OPENCODE|TRAE|WORK", name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(machine.user_home))
    monkeypatch.setenv("MEMORAX_HOME", machine.home.root)
    return machine


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return machine_in(tmp_path, monkeypatch)


def test_uninstall_leaves_no_file_or_folder_of_any_client(machine):
    machine.write(".config/theirs", b"")
    before = machine.snapshot()
    clients = [adapter.client.id for adapter in discover().adapters]

    machine.connect(*clients)
    assert connected_clients(machine.home) == sorted(clients)
    machine.run("uninstall", "--yes")

    assert machine.snapshot() == before
    assert connected_clients(machine.home) == []


def objects(**optional):
    return st.none() | st.fixed_dictionaries({}, optional=optional)


def lists(item):
    return st.none() | st.lists(st.just(item), max_size=2)


@st.composite
def settings_files(draw):
    groups = lists({"hooks": [{"command": "theirs"}]})
    parts = {
        "permissions": objects(allow=lists("Bash"), deny=lists("Web")),
        "hooks": objects(Stop=groups, Else=groups, SessionStart=groups),
        "mcpServers": objects(theirs=st.just({}), memorax=st.none()),
        "key": st.just(SECRET),
    }
    document = draw(st.fixed_dictionaries({}, optional=parts))
    text = json.dumps(document, indent=draw(st.sampled_from([None, 2, "\t"])))
    inside = draw(st.sampled_from(["", " ", "\n", "\n  "]))
    text = text.replace("{}", f"{{{inside}}}").replace("[]", f"[{inside}]")
    lines = (text + draw(st.sampled_from(["", "\n"]))).split("\n")
    ends = itertools.cycle(draw(st.lists(st.sampled_from(["\n", "\r\n"]), min_size=1)))
    text = "".join(line + next(ends) for line in lines[:-1]) + lines[-1]
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig"])))


@settings(max_examples=40)
@given(settings_files())
@example(b"")
@example(b" \r\n")
@example(b"{}\n")
def test_setup_is_idempotent_and_uninstall_restores_every_byte(tmp_path_factory, data):
    with pytest.MonkeyPatch.context() as monkeypatch:
        machine = machine_in(tmp_path_factory.mktemp("machine"), monkeypatch)
        machine.write(".claude/settings.json", data)
        machine.write(".claude.json", data)
        (claude,) = machine.integrations("claude")
        claude.edits[:] = [edit for edit in claude.edits if edit.path.suffix == ".json"]
        before = machine.snapshot()

        apply_all([claude])
        connected = machine.snapshot()
        apply_all([claude])
        assert (claude.missing(), machine.snapshot()) == ([], connected)
        assert SECRET not in Path(machine.home.setup).read_text()
        claude.undo()

        assert machine.snapshot() == before


def test_comments_and_mixed_line_ends_come_back_in_other_formats_too(machine):
    machine.write(".codex/config.toml", b'# mine\r\nmodel = "x"\n\n[a]\r\nb = 1\n')
    machine.write(".codex/hooks.json", b'{"hooks": {}}')
    machine.write(".dsh/cordis.patch.yml", b"")
    machine.write(".config/opencode/opencode.json", b'{\n  "mcp": {\r\n    // none yet\n  }\n}\n')
    before = machine.snapshot()

    machine.connect("codex", "dsh", "opencode")
    machine.run("uninstall", "--yes")

    assert machine.snapshot() == before


def test_from_settings_changed_since_only_our_entries_go(machine):
    machine.write(".claude/settings.json", b'{"hooks": {}}')
    machine.connect("claude")
    for path in (machine.settings, machine.user_home / ".claude.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"theme": "dark"}))
    machine.write(".claude/skills/theirs/SKILL.md", b"theirs")

    machine.run("uninstall", "--yes")

    assert json.loads(machine.settings.read_text()) == {"hooks": {}, "theme": "dark"}
    assert json.loads((machine.user_home / ".claude.json").read_text()) == {"theme": "dark"}
    assert os.listdir(machine.user_home / ".claude/skills") == ["theirs"]


def test_an_interrupted_setup_takes_back_files_folders_and_its_record(machine, monkeypatch):
    machine.write(".claude/settings.json", b"{}")
    before, apply = machine.snapshot(), sdk.Edit.apply

    def interrupted_at_codexs_skill(edit):
        if edit.path.is_relative_to(machine.user_home / ".codex/skills"):
            raise KeyboardInterrupt
        apply(edit)

    monkeypatch.setattr(sdk.Edit, "apply", interrupted_at_codexs_skill)
    with pytest.raises(KeyboardInterrupt):
        machine.connect("claude", "codex")

    assert machine.snapshot() == before
    assert connected_clients(machine.home) == []
    assert "did not finish" not in machine.problems()


KILLED_SETUP = """
import os, signal
from memorax import sdk
from memorax.lifecycle.integration import Integration, apply_all
from memorax.plugins.discovery import discover
from memorax.settings.home import Home

sdk.ManagedFile.apply = lambda edit: os.kill(os.getpid(), signal.SIGKILL)
apply_all([Integration.of(Home.find(), discover("claude").adapter("claude"))])
"""


def test_a_killed_setup_is_reported_finished_by_the_next_and_still_undone_exactly(machine):
    machine.write(".claude/settings.json", b'{"hooks": { }}')
    before = machine.snapshot()

    assert subprocess.run([sys.executable, "-c", KILLED_SETUP]).returncode == -signal.SIGKILL
    assert "the setup of claude did not finish" in machine.problems()
    assert connected_clients(machine.home) == []

    machine.connect("claude")
    assert "did not finish" not in machine.problems()
    machine.run("uninstall", "--yes")
    assert machine.snapshot() == before


def test_a_lifecycle_command_gives_up_while_another_runs_but_stop_goes_ahead(machine, monkeypatch):
    monkeypatch.setattr(control, "_TURN_SECONDS", 0)

    with control.one_at_a_time(machine.home):
        assert "another memorax command" in machine.run("uninstall", "--yes", status=1)
        assert not machine.home.is_paused()

        machine.run("stop")

    assert machine.home.is_paused()


def test_a_stopped_client_is_silent_while_the_others_go_on(memorax):
    def fire(client):
        stop = ClaudeSession(memorax).write_turn("question", "answer")
        relay._answer(memorax.home, client, json.dumps(stop).encode(), 0)

    def run(*args):
        result = CliRunner().invoke(command, [*args, "--json"], env=memorax.env)
        return json.loads(result.stdout)

    try:
        assert run("stop", "--client", "claude") == {"running": True}
        fire("claude")
        assert memorax.texts() == []
        assert not memorax.home.is_paused("codex")
        with mcp(memorax, "--client", "claude") as agent:
            reply = agent.request("tools/call", name="search", arguments={"query": "question"})
        assert "has stopped MemoraX" in str(reply)
        assert [each["id"] for each in run("status")["clients"] if each["stopped"]] == ["claude"]
    finally:
        run("start", "--client", "claude")
    fire("claude")
    assert len(memorax.texts()) == 1


def test_starting_one_client_after_a_stop_leaves_the_others_stopped(machine):
    control.stop(machine.home)
    clients = ["claude", "codex"]

    control.resume(machine.home, ["codex"], clients)
    assert list(filter(machine.home.is_paused, clients)) == ["claude"]

    control.resume(machine.home, [], [])
    assert list(filter(machine.home.is_paused, clients)) == []


def test_uninstalling_one_client_keeps_the_others(machine):
    machine.connect("claude", "codex")

    machine.run("uninstall", "--client", "codex", "--yes")

    assert not (machine.user_home / ".codex").exists()
    assert machine.integrations("claude")[0].missing() == []
    assert connected_clients(machine.home) == ["claude"]
    assert list(filter(machine.home.is_paused, ["claude", "codex"])) == ["codex"]


@pytest.mark.parametrize(
    "args",
    [
        ["start", "--client", "clod"],
        ["stop", "--client", "../clod"],
        ["uninstall", "--client", "clod"],
        ["uninstall", "--client", "claude", "--purge"],
        ["update", "--dry-run", "--recover"],
    ],
)
def test_wrong_usage_changes_nothing(machine, args):
    machine.run(*args, status=2)

    assert not os.path.exists(machine.home.root)


def test_purge_deletes_only_what_memorax_made(machine):
    root = Path(machine.home.root)
    (root / "backups").mkdir(parents=True)
    (root / "backups/photos.zip").touch()
    machine.connect("claude")
    for name in ("notes.txt", "backend.log.1", "scopes.json"):
        (root / name).touch()

    assert str(root / "notes.txt") in machine.run("uninstall", "--purge", "--yes")

    assert {path.name for path in root.rglob("*")} == {"backups", "photos.zip", "notes.txt"}


def test_purge_asks_and_enter_means_no(fresh):
    fresh.configure("")

    assert "for good? [y/N]" in fresh.run_typing(b"y\n\n", "uninstall", "--purge")
    assert os.path.exists(fresh.home.config)

    fresh.run_typing(b"y\ny\n", "uninstall", "--purge")
    assert not fresh.root.exists()


@pytest.mark.parametrize("gone", ["package", "python", "script", "launcher"])
def test_without_its_parts_a_hook_is_silent_and_status_says_so(machine, monkeypatch, gone):
    with monkeypatch.context() as elsewhere:
        if gone == "package":
            elsewhere.setattr(launcher.memorax, "__file__", "/gone/memorax/__init__.py")
        if gone == "python":
            elsewhere.setattr(sys, "executable", "/gone/python")
        machine.home.create()
        launcher.install_launcher(machine.home)
    apply_all(machine.integrations("claude"))
    if gone == "script":
        Path(machine.home.launchers, "memorax-hook.py").unlink()
    if gone == "launcher":
        shutil.rmtree(machine.home.launchers)
    hook = json.loads(machine.settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    # A client that runs the launcher without a shell has no `|| true`.
    argv = (
        ["sh", "-c", hook] if gone == "launcher" else [*launcher.launcher_argv(machine.home), "x"]
    )

    done = subprocess.run(argv, input=b"{}", capture_output=True)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "the launcher" in machine.problems()
    launcher.install_launcher(machine.home)
    assert "the launcher" not in machine.problems()


def test_automatic_updates_are_opt_in_and_daily(machine):
    home = machine.home
    home.create()
    assert automatic_updates.due_work(home, automatic=False) is None
    assert automatic_updates.due_work(home, automatic=True) == "update"

    Path(home.update_tried).touch()
    assert automatic_updates.due_work(home, automatic=True) is None

    os.utime(home.update_tried, (0, 0))
    assert automatic_updates.due_work(home, automatic=True) == "update"


def test_an_update_that_nobody_runs_any_more_is_reported_and_due_for_recovery(machine):
    with control.one_at_a_time(machine.home):
        Path(machine.home.updating).touch()
        assert automatic_updates.due_work(machine.home, automatic=False) is None

    assert automatic_updates.due_work(machine.home, automatic=False) == "recover"
    assert "an update did not finish" in machine.problems()
    assert "update --recover" in machine.run("setup", "--yes", "--client", "claude", status=1)


def test_an_update_can_prove_this_version(fresh, tmp_path):
    step = [sys.executable, "-m", "memorax.lifecycle.update_steps", "prove", fresh.root, tmp_path]

    assert subprocess.check_output(step, env=fresh.env, text=True) == f"{__version__}\n"


def test_t23_uninstall_cleans_every_profile_that_setup_connected(machine, monkeypatch):
    for profile in (".claude", ".claude-work"):
        machine.write(f"{profile}/settings.json", b'{"model": "opus"}')
    before = machine.snapshot()
    machine.connect("claude")
    with monkeypatch.context() as other:
        other.setenv("CLAUDE_CONFIG_DIR", str(machine.user_home / ".claude-work"))
        machine.connect("claude")
    assert b"memorax" in (machine.user_home / ".claude-work/settings.json").read_bytes()

    assert ".claude-work" in machine.run("uninstall", "--yes")

    assert machine.snapshot() == before


@pytest.mark.parametrize("command", ["setup", "uninstall"])
def test_t24_a_read_only_settings_file_is_left_alone(machine, command):
    machine.write(".claude/settings.json", b"{}")
    if command == "uninstall":
        machine.connect("claude")
    machine.settings.chmod(0o444)
    before = machine.snapshot()

    said = machine.run(command, "--client", "claude", "--yes", status=1)

    assert f"{machine.settings} is read-only" in said
    assert machine.snapshot() == before
