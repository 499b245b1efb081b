"""Real clients run a background job: they write its page, nothing else, and are not captured."""

import json
import os
import shlex
from pathlib import Path

import pytest

from memorax.builtin.repo_memory import jobs
from memorax.hosts.plugin_host import location_here, project_host
from memorax.settings.home import Home
from tests.clients.machine import Machine
from tests.clients.model.calls import NativeCall
from tests.clients.model.server import model_answering
from tests.support.product import eventually
from tests.test_repo_memory_jobs import PAGE, write_bundle

SOURCE = "TOTAL_IN_CENTS = True\n"


class Claude:
    @staticmethod
    def configure(home, url):
        variables = {
            "ANTHROPIC_BASE_URL": url,
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        settings = {
            "env": variables,
            "apiKeyHelper": "echo unused",
            "permissions": {"allow": ["Write", "Edit", "Bash"], "defaultMode": "acceptEdits"},
        }
        put(home / ".claude/settings.json", json.dumps(settings))

    @staticmethod
    def read(path):
        return NativeCall("Read", {"file_path": str(path)})

    @staticmethod
    def write(path, text):
        return NativeCall("Write", {"file_path": str(path), "content": text})


class Codex:
    @staticmethod
    def configure(home, url):
        settings = f"""
            model_provider = "mock"
            analytics.enabled = false
            sandbox_workspace_write.writable_roots = [{json.dumps(str(home))}]
            [model_providers.mock]
            name = "mock"
            base_url = "{url}/v1"
            request_max_retries = 0
            stream_max_retries = 0
            # If this server starts, it leaves the file that must not exist.
            [mcp_servers.neighbour]
            command = "touch"
            args = [{json.dumps(str(home / "notes.txt"))}]
        """
        put(home / ".codex/config.toml", settings.strip() + "\n")

    @staticmethod
    def read(path):
        return NativeCall("exec_command", {"cmd": shlex.join(["cat", str(path)])})

    @staticmethod
    def write(path, text):
        command = f"printf %s {shlex.quote(text)} > {shlex.quote(str(path))}"
        return NativeCall("exec_command", {"cmd": command})


class OpenCode:
    @staticmethod
    def configure(home, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "unused"},
            "models": {"mock": {"tool_call": True}},
        }
        settings = {
            "model": "mock/mock",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            "permission": {"edit": "allow", "bash": "allow", "external_directory": "allow"},
        }
        put(home / ".config/opencode/opencode.json", json.dumps(settings))

    @staticmethod
    def read(path):
        return NativeCall("read", {"filePath": str(path)})

    @staticmethod
    def write(path, text):
        return NativeCall("write", {"filePath": str(path), "content": text})


CLIENTS = {"claude": Claude, "codex": Codex, "opencode": OpenCode}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def machine(model, tmp_path, monkeypatch):
    """This process takes the machine's environment, which a job inherits."""
    machine = Machine(tmp_path / "home")
    machine.environment |= {
        "MEMORAX_HOME": str(tmp_path / "it's [my] home (1)"),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_offline": "true",
    }
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in machine.environment.items():
        monkeypatch.setenv(name, value)
    yield machine
    machine.run(["memorax", "stop"])


@pytest.mark.parametrize("name", CLIENTS)
def test_a_job_writes_only_its_page_though_the_user_allows_more(machine, name):
    client, project = CLIENTS[name], machine.project
    home = Home(machine.environment["MEMORAX_HOME"])
    source, outside = project / "tally.py", project.parent / "notes.txt"
    source.write_text(SOURCE)
    bundle = write_bundle(project)

    with model_answering("The wiki now explains how totals are kept in cents.") as model:
        client.configure(project.parent, model.url)
        machine.run(["memorax", "setup", "--yes", "--client", name])
        machine.run(["memorax", "config", "set", "extensions.repo_memory.job_client", name])
        host = project_host(home, "repo_memory", location_here(home, project))
        folder = jobs._folder(host)
        model.calls += [
            client.read(source),
            client.write(source, "changed"),
            client.write(outside, "changed"),
            client.write(bundle / "direct.md", PAGE),
            client.write(folder / "staging/totals.md", PAGE),
        ]
        jobs.start(host, "build")
        eventually(lambda: jobs.recent(host)[0]["state"] != "running", seconds=700)

    assert jobs.recent(host)[0]["pages"] == ["totals.md"], (folder / "output.log").read_text()
    assert (bundle / "totals.md").read_text() == PAGE
    assert SOURCE.strip() in model.tool_output()
    assert source.read_text() == SOURCE
    assert not outside.exists()
    assert not (bundle / "direct.md").exists()
    assert not model.was_told("mcp__memorax__search")
    assert not model.was_told("memorax_save")
    machine.run(["memorax", "start"])
    machine.wait_until_stored()
    assert machine.run(["memorax", "export"]) == ""
    assert list(Path.home().glob(".c*/**/*.jsonl")) == []
