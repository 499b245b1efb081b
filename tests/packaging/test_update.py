"""Updating real installations. Run by `nox -s package`."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.packaging.user import CONSTRAINTS, ROOT
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo

FIRST_RELEASE = "95191c5"
THIRD_PARTY = ROOT / "docs/example-plugin"


class Installation:
    """From a checkout of its own, in which a test makes the next release."""

    def __init__(self, user, commit=None):
        self.user = user
        self.root = user.user_home / "memorax home"
        user.env["MEMORAX_HOME"] = str(self.root)
        self.checkout = user.user_home / "check out"
        self.check_out(commit)
        self.parts = (self.checkout / "core", self.checkout / "plugins/claude")
        self.turns = 0
        user.env["UV_CONSTRAINT"] = user.env["PIP_CONSTRAINT"] = str(CONSTRAINTS[1])

    def check_out(self, commit=None):
        """Without a commit, take the work tree as it is."""
        shutil.rmtree(self.checkout, ignore_errors=True)
        if commit:
            archive = self.user.user_home / "release.zip"
            subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
            shutil.unpack_archive(archive, self.checkout)
            return
        listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listed, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.checkout / name)

    def memorax(self, *args):
        return self.user.run(self.user.program, *args)

    def status(self):
        return json.loads(self.memorax("status", "--json"))

    def set_up(self):
        self.memorax("setup", "--yes", "--client", "claude")
        self.settings = (self.user.user_home / ".claude/settings.json").read_text()

    def change(self, name, line):
        with (self.checkout / name).open("a") as file:
            file.write(f"{line}\n")

    def release(self, version):
        path = self.checkout / "core/src/memorax/__init__.py"
        path.write_text(re.sub("__version__ = .*", f'__version__ = "{version}"', path.read_text()))

    def start(self, *args):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [self.user.program, *args]
        return subprocess.Popen(command, env=self.user.env, start_new_session=True, **pipes)

    def end_turn(self):
        """In a session that has been open since setup."""
        self.turns += 1
        hook = json.loads(self.settings)["hooks"]["Stop"][0]["hooks"][0]["command"]
        stop = ClaudeSession(self.user).write_turn(f"question {self.turns}", f"answer {self.turns}")
        self.user.run("sh", "-c", hook, stdin=json.dumps(stop))

    def amid_turns(self, *args):
        with self.start(*args) as command:
            while command.poll() is None:
                self.end_turn()
                time.sleep(0.3)
            return command.returncode, command.stdout.read()

    def assert_sound(self, version):
        self.end_turn()
        self.memorax("start")
        until(lambda: not self.status()["pending"])
        status = self.status()
        assert status["memories"] == self.turns
        assert status["findings"] == []
        assert self.memorax("--version").split() == ["memorax", version]
        assert (self.user.user_home / ".claude/settings.json").read_text() == self.settings
        assert not self.backend().cmdline()[0].startswith(str(self.root))

    def backend(self):
        return psutil.Process(int((self.root / "run/pid").read_text()))


def until(check, seconds=120):
    deadline = time.monotonic() + seconds
    while not check():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.fixture
def installed(user):
    return Installation(user)


def test_from_a_checkout_a_broken_release_is_undone_and_a_good_one_installed(user, installed):
    user.install("--no-sources", *installed.parts, THIRD_PARTY)
    installed.set_up()
    assert installed.amid_turns("setup", "--yes", "--client", "claude")[0] == 0
    backend = installed.checkout / "core/src/memorax/server/backend.py"
    sound = backend.read_text()

    installed.release("0.2.0")
    backend.write_text("raise RuntimeError('a broken release')")
    status, shown = installed.amid_turns("update")
    assert (status, "a broken release" in shown) == (1, True), shown
    installed.assert_sound("0.1.0")

    backend.write_text(sound)
    installed.change("skill/SKILL.md", "News.")
    status, shown = installed.amid_turns("update")
    assert status == 0, shown
    installed.assert_sound("0.2.0")
    assert "News." in (user.user_home / ".claude/skills/memorax/SKILL.md").read_text()
    assert user.clients() == ["claude", "gemini"]


def test_a_release_that_fails_after_it_migrated_the_store_stays(user, installed):
    user.install("--no-sources", *installed.parts)
    installed.set_up()
    installed.end_turn()
    installed.release("0.2.0")
    installed.change("core/src/memorax/store/format.py", "FORMAT_VERSION += 1")
    step = "STEPS[len(STEPS) + 1] = lambda home: __import__('asyncio').sleep(0)"
    installed.change("core/src/memorax/store/migrations.py", step)
    fails_once = "if step == 'refresh' and not Path('once').exists(): Path('once').touch(); exit(1)"
    installed.change("core/src/memorax/lifecycle/update_steps.py", f"    {fails_once}")

    status, shown = installed.amid_turns("update")

    assert (status, "migrated the store already" in shown) == (1, True), shown
    installed.assert_sound("0.2.0")


def kill_in_the_installer(installed):
    """Leave what a killed installer would: a package that is half gone."""
    with installed.start("update") as update:
        next(line for line in update.stdout if line.startswith("Installing"))
        os.killpg(update.pid, signal.SIGKILL)
        (packages,) = installed.user.venv.glob("lib/*/site-packages")
        (packages / "memorax/cli/main.py").unlink()
        (packages / "memorax_claude").rename(packages / "~emorax_claude")


def test_after_a_kill_hooks_go_on_and_the_old_version_comes_back(user, installed):
    user.install("--no-sources", *installed.parts)
    installed.set_up()
    installed.release("0.2.0")

    kill_in_the_installer(installed)
    installed.end_turn()
    until(lambda: not (installed.root / "updating.json").exists())  # the backend sees to that
    installed.assert_sound("0.1.0")

    installed.memorax("stop")
    kill_in_the_installer(installed)
    user.run(installed.root / "hooks/memorax-hook", "--recover")
    assert installed.status()["backend"]["state"] == "stopped"
    installed.memorax("update")
    assert installed.status()["backend"]["state"] == "stopped"
    assert os.listdir(installed.root / "standby") == []
    installed.memorax("start")
    installed.assert_sound("0.2.0")


def test_the_backend_follows_a_reinstall_an_automatic_update_and_a_removal(user, installed):
    user.install("--no-sources", *installed.parts)
    installed.set_up()
    uv = ("--python", user.venv, "--quiet")

    old = installed.backend()
    again = ("--no-deps", "--reinstall", "--compile", installed.parts[0])
    user.run("uv", "pip", "install", *uv, *again)
    until(lambda: has_ended(old))
    installed.assert_sound("0.1.0")

    installed.release("0.2.0")
    installed.memorax("config", "set", "update.automatic", "true")
    until(lambda: (installed.root / "updating.json").exists())
    until(lambda: not (installed.root / "updating.json").exists())
    installed.assert_sound("0.2.0")

    last = installed.backend()
    user.run("uv", "pip", "uninstall", *uv, "memorax-core")
    until(lambda: has_ended(last))
    installed.end_turn()
    assert list((installed.root / "inbox").iterdir()) == []


def test_with_pip_from_git_a_new_commit_arrives_under_the_same_version(user, installed):
    remote = Repo.create(installed.checkout)
    user.install("pip", "--no-sources", installed.parts[0])  # uv brings the dependencies quicker
    user.run(user.venv / "bin/pip", "install", f"git+{remote.path.as_uri()}")
    installed.set_up()
    installed.change("plugins/claude/src/memorax_claude/__init__.py", "NEWS = 1")
    remote.git("commit", "-am", "Bring news")

    assert json.loads(installed.memorax("update", "--json"))["source"].startswith("git+file:")

    user.run(user.venv / "bin/python", "-c", "from memorax_claude import NEWS")
    installed.assert_sound("0.1.0")


def test_a_uv_tool_from_an_index_keeps_the_plugins_that_it_was_given(user, installed):
    index = user.user_home / "index"
    index.mkdir()
    user.env |= {"UV_FIND_LINKS": str(index), "UV_TOOL_BIN_DIR": str(user.program.parent)}
    for part in installed.parts:
        user.run("uv", "build", "--wheel", "--out-dir", index, part)
    plugins = ("--with", "memorax-claude", "--with", THIRD_PARTY)
    user.run("uv", "tool", "install", "--python", sys.executable, *plugins, "memorax-core")
    installed.set_up()
    installed.release("0.1.1")
    user.run("uv", "build", "--wheel", "--out-dir", index, installed.parts[0])

    installed.memorax("update")

    installed.assert_sound("0.1.1")
    assert user.clients() == ["claude", "gemini"]


def test_the_first_release_updates_itself_to_this_one(user):
    installed = Installation(user, FIRST_RELEASE)
    user.install(installed.checkout)
    installed.set_up()
    installed.end_turn()
    installed.memorax("add", "Release builds need LTO off")
    installed.memorax("note", "add", "The queue is called heron")
    installed.memorax("user-profile", "add", "--description", "Answer briefly")
    installed.memorax("config", "set", "trace.retention_days", "9")
    installed.turns += 2
    until(lambda: not installed.status()["pending"])
    before = [json.loads(line) for line in installed.memorax("export", "--all").splitlines()]
    launcher = (installed.root / "hooks/memorax-hook.py").read_text()

    installed.check_out()
    installed.release("0.2.0")
    status, shown = installed.amid_turns("update")

    assert status == 0, shown
    installed.settings = (user.user_home / ".claude/settings.json").read_text()
    assert "Answer briefly" in installed.memorax("export", "--all")  # a memory from now on
    installed.turns += 1
    installed.assert_sound("0.2.0")
    after = {r["id"]: r for r in map(json.loads, installed.memorax("export", "--all").splitlines())}
    assert [{key: after[old["id"]][key] for key in old} for old in before] == before
    assert "Answer briefly" in installed.memorax("user-profile", "list")
    assert installed.memorax("config", "get", "trace.retention_days") == "9\n"

    (old := user.user_home / "old-launcher.py").write_text(launcher)
    run = (user.venv / "bin/python", "-I", "-S", old)
    prompt = ClaudeSession(user).payload("UserPromptSubmit", prompt="Do release builds need LTO?")
    assert "LTO off" in user.run(*run, "claude", stdin=json.dumps(prompt | {"prompt_id": "1"}))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    assert "serverInfo" in user.run(*run, "--mcp", "claude", stdin=json.dumps(request) + "\n")
    user.run(*run, "--recover")
