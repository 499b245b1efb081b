"""What agents use on purpose: the MCP tools, the Skill and `memorax-cli`."""

import json
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from memorax.mcp.tools import TOOLS
from tests.support.claude_session import ClaudeSession
from tests.support.mcp_client import mcp
from tests.support.repository import Repo

SKILL = Path(__file__).parents[1] / "skill"
FACT = "The staging queue is called heron: café ★ 設定 🎉"


def test_an_agent_saves_finds_corrects_and_hides_but_cannot_erase(memorax):
    with mcp(memorax, env={"LANG": "C", "PYTHONIOENCODING": "cp1252"}) as agent:  # F26
        old = agent.call("save", text=f"{FACT}, password=hunter2").split()[2].rstrip(".")
        assert FACT in agent.call("search", query="staging queue")
        assert "hunter2" not in agent.call("show", id=old)  # F18
        assert old in agent.call("save", text=FACT.replace("heron", "egret"))
        new = agent.call("save", text=FACT.replace("heron", "egret"), supersedes=old).split()[2][
            :-1
        ]
        agent.call("feedback", id=new, verdict="useful")
        assert "erase" in agent.call("forget", id=new, erase=True, fails=True)
        assert "limit" in agent.call("search", query="queue", limit="many", fails=True)
        agent.call("forget", id=new)
        assert agent.call("search", query="staging queue") == "Nothing found."
        agent.call("show", id=new, fails=True)

    memorax.run("restore", new)
    assert memorax.texts() == [FACT.replace("heron", "egret")]


def test_the_tools_are_few_and_small_and_the_server_is_thin(memorax):
    with mcp(memorax) as agent:
        tools = agent.request("tools/list")["tools"]
        agent.call("search", query="anything")
        loaded = Path(f"/proc/{agent.process.pid}/maps").read_text()

    assert len(tools) <= 12
    assert len(json.dumps(tools)) < 10_000
    assert not re.search("lancedb|pyarrow|numpy|onnxruntime", loaded)


@pytest.mark.slow
def test_the_tools_use_the_scope_of_the_session_and_obey_its_rules(memorax, repo, tmp_path):
    session = ClaudeSession(memorax)
    session.fire("SessionStart", source="startup")
    elsewhere = Repo.create(tmp_path / "elsewhere").path
    where = {"cwd": elsewhere, "env": {"CLAUDE_CODE_SESSION_ID": session.id}}

    with mcp(memorax, "--client", "claude", **where) as agent:
        agent.call("save", text=FACT)
        assert (memorax.texts(), memorax.texts(elsewhere)) == ([FACT], [])
        memorax.run("rules", "add", "--path", repo.path, "--capture-only")
        agent.call("search", query="staging queue", fails=True)
        assert "heron" not in agent.call("save", text=FACT.replace("heron", "egret"))
        memorax.run("off")
        agent.call("save", text="more", fails=True)


@pytest.mark.slow
def test_after_stop_the_tools_start_nothing(fresh):
    fresh.run("stop")

    with mcp(fresh) as agent:
        assert "stopped" in agent.call("save", text=FACT, fails=True)

    assert not fresh.backends()


@pytest.mark.slow
def test_every_command_that_the_skill_shows_runs(fresh, repo):
    pages = "\n".join(page.read_text() for page in sorted(SKILL.rglob("*.md")))
    commands = [shlex.split(line) for line in re.findall(r"(?m)^memorax (.*)", pages)]
    fresh.run("start")
    assert len(commands) >= 10

    for number, command in enumerate(commands):
        memory = fresh.add(f"note {number}")
        fresh.run(*(memory if word == "ID" else word for word in command))

    assert all(f"`{tool.name}`" in pages for tool in TOOLS)
    assert all((SKILL / link).is_file() for link in re.findall(r"\((references/.*?)\)", pages))


def memorax_cli(product, *args, status=0):
    command = [Path(sys.executable).with_name("memorax-cli"), *args]
    done = subprocess.run(command, cwd=product.cwd, env=product.env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_memorax_cli_keeps_the_flags_and_fields_of_memorax_code(memorax, tmp_path):
    (tmp_path / "memory.txt").write_text("\ufeffUse a < b & c for the heron queue\r\n")
    identity = {"baseUserId", "workspace", "scopeKind", "effectiveUserId", "workspaceScope"}
    assert memorax_cli(memorax, "search", "--query", "heron") == "No memory context returned.\n"

    flags = ("--type", "semantic", "--reason", "verified", "--mode", "raw", "--session-id", "s")
    added = json.loads(
        memorax_cli(memorax, "add", "--memory-file", tmp_path / "memory.txt", *flags)
    )
    found = json.loads(
        memorax_cli(memorax, "search", "--query", "heron", "--limit", "500", "--json")
    )
    status = json.loads(memorax_cli(memorax))

    assert (added["action"], added["receipt"]["accepted"]) == ("memory.add", True)
    assert identity <= set(added) & set(found) & set(status)
    assert (status["workspace"], status["scopeKind"], status["addEnabled"]) == (
        "project",
        "git-repository",
        True,
    )
    assert found["items"][0]["memory"] == "Use a < b & c for the heron queue"
    block = r'<memories>\n<facts memory_type="semantic">\n-\[[\d: -]{16}\] '
    block += r"Use a &lt; b &amp; c .*\n</facts>\n</memories>"
    assert re.fullmatch(block, found["answer"])


@pytest.mark.parametrize(
    "args",
    [["--memory", "x"], ["--memory", "x" * 2001, "--type=a", "--reason=b"]],
    ids=["flags", "long"],
)
def test_memorax_cli_reports_a_failure_as_json(memorax, args):
    failure = json.loads(memorax_cli(memorax, "add", *args, status=1))

    assert (failure["ok"], failure["action"]) == (False, "memory.add")
    assert memorax.texts() == []


@pytest.mark.slow
def test_f22_two_hundred_turns_call_no_model_and_no_agent(fresh, tmp_path):
    for name in ("claude", "codex", "opencode", "dsh", "codebuddy"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$0" >> "{tmp_path}/calls"\n')
        (tmp_path / name).chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as endpoint:
        url = f"http://127.0.0.1:{endpoint.getsockname()[1]}"
        names = (
            "ANTHROPIC_BASE_URL",
            "OPENAI_BASE_URL",
            "HF_ENDPOINT",
            "HTTPS_PROXY",
            "HTTP_PROXY",
        )
        fresh.env |= dict.fromkeys(names, url) | {"HF_HUB_OFFLINE": "0"}
        fresh.env["PATH"] = f"{tmp_path}:{fresh.env['PATH']}"
        fresh.run("setup", "--yes", "--client", "claude")
        session = ClaudeSession(fresh)
        for number in range(200):
            session.ask(f"question {number}")
            fresh.relay("claude", session.write_turn(f"question {number}", "answer"))
        assert len(fresh.texts()) == 200
        fresh.run("tidy")

        endpoint.setblocking(False)
        with pytest.raises(BlockingIOError):
            endpoint.accept()
    assert not (tmp_path / "calls").exists()


def test_t25_each_tool_says_whether_it_reads_or_destroys(memorax):
    with mcp(memorax) as agent:
        hints = {t["name"]: t["annotations"] for t in agent.request("tools/list")["tools"]}

    reading = {name for name, hint in hints.items() if hint["readOnlyHint"]}
    assert reading == {"search", "show", "code", "related"}
    assert {name for name in hints if hints[name]["destructiveHint"]} == {"forget", "user_profile"}
