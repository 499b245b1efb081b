import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from memorax.connection import lock
from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually

FACT = "The staging queue is called heron"
QUESTION = "what is the staging queue called?"


def prompt_payload(product):
    session = ClaudeSession(product)
    session.prompt_id = "prompt-1"
    return session.payload("UserPromptSubmit", prompt=QUESTION)


def recalls(product):
    return FACT in json.dumps(product.hook("claude", prompt_payload(product)))


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff\xfe\0",
        b"{",
        b"[]",
        b"null",
        b"[" * 100_000,
        b'{"hook_event_name": 7}',
        b"x" * 2**25 + b"x",
    ],
    ids=lambda payload: repr(payload[:12]),
)
@pytest.mark.parametrize("client", ["claude", "codex", "nobody", "../x y", ""])
@pytest.mark.authority("turn-never-fails")
def test_a_hook_given_anything_exits_0_in_silence(memorax, client, payload):
    done = memorax.run("hook", client, stdin=payload)

    assert (done.stdout, done.stderr) == ("", "")


def pile_up_hooks(fresh, rounds):
    session = ClaudeSession(fresh)
    for round_number in range(rounds):
        stops = [session.write_turn(f"question {round_number}.{n}", "answer") for n in range(20)]
        hooks = [fresh.spawn("hook", "claude") for _ in stops]
        for hook, stop in zip(hooks, stops, strict=True):
            hook.stdin.write(json.dumps(stop).encode())
            hook.stdin.close()
            hook.stdin = None
        assert [(hook.communicate(), hook.returncode) for hook in hooks] == [((b"", b""), 0)] * 20
        fresh.settle()
        eventually(lambda: len(fresh.backends()) == 1)
        assert fresh.backends()[0].children() == []
        fresh.kill()

    fresh.run("start")
    assert len(fresh.texts()) == 20 * rounds
    fresh.run("stop")
    eventually(lambda: not fresh.backends())


@pytest.mark.slow
def test_f1_many_hooks_at_once_leave_one_backend_and_stop_leaves_none(fresh):
    pile_up_hooks(fresh, rounds=2)


def test_f2_after_a_crash_recall_returns_and_strangers_are_left_alone(fresh):
    fresh.run("add", FACT)
    fresh.settle()
    fresh.kill()
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger,
    ):
        Path(fresh.home.port).write_text(str(listener.getsockname()[1]))
        Path(fresh.home.pid).write_text(str(stranger.pid))
        assert "ended without shutting down" in fresh.run("status").stderr

        eventually(lambda: recalls(fresh))
        fresh.run("stop")

        assert stranger.poll() is None
        stranger.kill()
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.slow
def test_f2_a_hung_backend_blocks_no_prompt_and_loses_no_turn(fresh):
    fresh.run("add", FACT)
    fresh.settle()
    [backend] = fresh.backends()
    backend.suspend()

    assert [fresh.hook("claude", prompt_payload(fresh)) for _ in range(3)] == [None] * 3
    ClaudeSession(fresh).turn("said while it hung", "kept all the same")
    assert fresh.json("status")["backend"]["state"] == "unresponsive"

    fresh.run("restart")
    assert fresh.texts() == [FACT, "said while it hung\n\nkept all the same"]


@pytest.mark.slow
def test_f4_a_failing_store_leaks_nothing_into_the_reply_and_is_not_waited_for_again(fresh):
    fresh.home.create()
    Path(fresh.home.store).write_text("not a folder")
    session = ClaudeSession(fresh)
    payloads = [
        prompt_payload(fresh),
        session.payload("SessionStart", source="startup"),
        session.write_turn("question", "answer"),
    ]
    verbose = {"PYTHONWARNINGS": "always", "RUST_LOG": "debug", "LANCE_LOG": "debug"}

    assert fresh.hook("claude", payloads[0], env=verbose) is None
    eventually(lambda: fresh.json("status")["backend"]["state"] == "failed")
    for payload in payloads:
        assert fresh.hook("claude", payload, env=verbose) is None
        assert not lock.is_held(fresh.home.lock)
    assert "did not start" in fresh.run("start", status=1).stderr

    os.remove(fresh.home.store)
    fresh.run("start")
    assert fresh.texts() == ["question\n\nanswer"]


@pytest.mark.slow
def test_after_stop_hooks_do_nothing_until_a_typed_command(fresh):
    fresh.run("stop")
    ClaudeSession(fresh).turn("question", "answer")
    assert fresh.json("status")["pending"] == 0
    assert not fresh.backends()

    fresh.run("add", FACT)

    assert fresh.texts() == [FACT]
    assert recalls(fresh)


@pytest.mark.slow
def test_the_installed_hook_needs_no_environment_and_is_silent_once_memorax_is_gone(fresh):
    fresh.run("setup", "--yes", "--client", "claude")
    fresh.add(FACT)
    fresh.settle()
    fresh.kill()
    settings = json.loads((fresh.user_home / ".claude/settings.json").read_text())
    command = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]

    def fire():
        payload = json.dumps(prompt_payload(fresh)).encode()
        env = {"HOME": str(fresh.user_home)}
        done = subprocess.run(command, shell=True, input=payload, env=env, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    eventually(lambda: FACT in fire())
    assert fresh.json("status")["search"] == "hybrid"
    shutil.rmtree(fresh.home.launchers)
    assert fire() == ""


def imported_by(product, *args, stdin=b""):
    done = product.run(*args, stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"})
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_thin_clients_import_nothing_heavy(fresh):
    heavy = {"lancedb", "pyarrow", "numpy", "onnxruntime", "rich", "aiohttp"}
    stop = json.dumps(ClaudeSession(fresh).write_turn("question", "answer")).encode()

    slow_path = imported_by(fresh, "hook", "claude", stdin=stop)
    assert "memorax_claude.payloads" in slow_path
    assert not slow_path & {*heavy, "click", "memorax_codex"}
    fresh.settle()
    assert not imported_by(fresh, "hook", "claude", stdin=stop) & {*heavy, "json", "attrs", "click"}
    assert not imported_by(fresh, "search", "question") & {*heavy, "attrs", "pluggy"}
    assert not imported_by(fresh, "--help") & heavy
