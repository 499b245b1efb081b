"""The rows of the authority map that are about the core, but for those that other files mark."""

import json
import os
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from memorax import sdk
from memorax.capture.intake import queue_event
from memorax.inbox.queue import Inbox
from memorax.plugins.discovery import discover
from memorax.scope.sessions import Sessions
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax_contracts.authority import CORE_ROWS
from tests.support.claude_session import ClaudeSession
from tests.support.product import DIRECT
from tests.support.repository import Repo


def test_a_row_whose_test_is_skipped_or_left_out_fails_the_run(tmp_path):
    skipped, left_out, *others = (row.id for row in CORE_ROWS)
    marks = {skipped: "skip", left_out: "slow"} | dict.fromkeys(others, "usual")
    (tmp_path / "test_rows.py").write_text(
        "import pytest\n"
        + "".join(
            f"@pytest.mark.{mark}\n@pytest.mark.authority({row!r})\ndef test_{number}(): pass\n"
            for number, (row, mark) in enumerate(marks.items())
        )
    )
    options = ["-c", os.devnull, "-p", "tests.support.authority", "--authority", "-m", "not slow"]
    command = [sys.executable, "-m", "pytest", f"--rootdir={tmp_path}", *options, tmp_path]

    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)

    assert done.returncode == 1
    assert f"authority map: {skipped}, {left_out}\n" in done.stdout


def post(backend, headers, body=b'{"cwd": "/", "query": "x"}'):
    request = urllib.request.Request(f"{backend['url']}/v1/search", body, headers)
    try:
        with DIRECT.open(request) as response:
            return response.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def bearer(backend):
    return {"Authorization": f"Bearer {Path(backend['token_file']).read_text()}"}


@pytest.mark.authority("scope-pinning")
def test_scope_pinning_outlasts_a_change_of_folder_and_a_restart(fresh, tmp_path):
    session = ClaudeSession(fresh)
    session.turn("first", "answer")
    fresh.settle()
    fresh.run("restart")
    session.cwd = Repo.create(tmp_path / "elsewhere").path
    session.turn("second", "answer")

    assert fresh.texts() == ["first\n\nanswer", "second\n\nanswer"]
    assert fresh.texts(session.cwd) == []


@pytest.mark.authority("client-keys")
def test_client_keys_keep_equal_native_ids_apart(memorax):
    turn = {"id": "1", "user": "question", "at": "2026-01-01"}
    for client in ("claude", "codex"):
        about = {"client": client, "session": "same", "session_folder": str(memorax.cwd)}
        memorax.call("import-turns", **about, turns=[{**turn, "assistant": client}])
    sessions = Sessions(memorax.home)

    assert sorted(memorax.texts()) == ["question\n\nclaude", "question\n\ncodex"]
    assert sessions.get("claude", "same") is not sessions.get("codex", "same")


@pytest.mark.authority("hook-text")
def test_hook_text_is_dropped_unless_the_hooks_are_the_record(tmp_path):
    home, client = Home(str(tmp_path)), discover().adapter("claude").client
    home.create()
    about = {"session": "s", "cwd": tmp_path}
    queue_event(home, client, sdk.PromptSubmitted(**about, prompt="from the hook"))
    queue_event(home, client, sdk.TurnEnded(**about, answer="from the hook"))

    prompt, end = (Inbox(home).read(name).event for name in Inbox(home).names())

    assert (prompt.prompt, end.answer) == ("", "")
    with pytest.raises(MemoraxError, match="another authority"):
        queue_event(home, client, sdk.TurnsDelivered(**about, turns=()))


@pytest.mark.authority("backend-address")
def test_backend_address_is_loopback_and_each_homes_own(memorax, fresh):  # F21
    fresh.run("start")
    first, second = (product.json("status")["backend"] for product in (memorax, fresh))

    listening = [c.laddr for c in fresh.backends()[0].net_connections() if c.status == "LISTEN"]
    assert [f"http://{ip}:{port}" for ip, port in listening] == [second["url"]]
    assert post(first, bearer(second)) == 401


@pytest.mark.authority("backend-token")
def test_backend_token_host_and_origin_are_all_checked(memorax):  # F21
    backend = memorax.json("status")["backend"]
    token = bearer(backend)

    assert post(backend, token) == 200
    assert post(backend, {}) == post(backend, {"Authorization": "Bearer é"}) == 401
    assert post(backend, {**token, "Origin": "https://example.com"}) == 403
    assert post(backend, {**token, "Host": "example.com"}) == 403
    assert post(backend, token, b"{") == post(backend, token, b'{"cwd": "a", "query": ""}') == 400


@pytest.mark.authority("private-files")
def test_private_files_admit_only_their_owner(fresh):  # F21
    fresh.root.mkdir(mode=0o755)
    fresh.run("setup", "--yes")
    ClaudeSession(fresh).turn("question", "answer")
    fresh.settle()
    fresh.run("stop")

    paths = [fresh.root, *fresh.root.rglob("*")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


@pytest.mark.authority("durable-turn")
def test_durable_turn_survives_a_kill_right_after_its_hook(fresh):
    fresh.run("start")
    session = ClaudeSession(fresh)
    session.write_prompt("question")
    fresh.relay("claude", session.payload("Stop", last_assistant_message="answer"))
    fresh.kill()
    session.append(session.answer_line("answer"))

    assert fresh.json("status")["pending"] == 1
    fresh.run("start")
    assert fresh.texts() == ["question\n\nanswer"]


@pytest.mark.authority("trace-not-authority")
def test_trace_not_authority_so_it_can_be_lost_or_damaged(fresh):
    ClaudeSession(fresh).turn("question", "answer")
    before = fresh.export()
    fresh.run("stop")
    for path in Path(fresh.home.trace).rglob("*.manifest"):
        path.write_text("")
    fresh.run("start")
    assert fresh.export() == before
    fresh.run("stop")
    shutil.rmtree(fresh.home.trace)
    fresh.run("start")
    assert fresh.export() == before


@pytest.mark.authority("store-format")
def test_store_format_of_a_newer_release_is_refused_untouched(fresh):
    fresh.home.create()
    Path(fresh.home.format).write_text("99\n")

    assert "has format 99" in fresh.run("add", "text", status=1).stderr
    assert not Path(fresh.home.store).exists()
    assert "has format 99" in json.dumps(fresh.json("status")["findings"])
