import asyncio
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from memorax import sdk
from memorax.api.records import Source
from memorax.api.trace import TraceEvent
from memorax.capture.intake import queue_event
from memorax.connection.wire import backend_port, post
from memorax.inbox import queue
from memorax.inbox.queue import Entry, Inbox
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.settings.log import MAX_LOG_BYTES
from memorax.store.library import Library
from memorax.store.memory import FACT as FACT_KIND
from memorax.store.memory import Memory
from memorax.store.snapshots import Snapshots
from memorax.store.table import Unwritable
from memorax.trace.journal import Journal
from tests.support.claude_session import ClaudeSession
from tests.support.mcp_client import mcp
from tests.support.network import destinations_of
from tests.support.product import eventually
from tests.support.writers import (
    assert_none_lost_or_doubled,
    pair_payloads,
    rows_by_text,
    write_in_parallel,
    write_through_kills,
)
from tests.test_hook import FACT, QUESTION, prompt_payload, recalls

ROOT = Path(__file__).parent.parent
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit or seccomp")
# Root obeys file modes only without these.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)


def test_no_acknowledged_turn_is_lost_or_doubled_by_kills(fresh):
    acknowledged = write_through_kills(fresh, rounds=2, seed=1, most=1)

    assert_none_lost_or_doubled(fresh, acknowledged)


@pytest.mark.slow
def test_f6_parallel_writers_lose_nothing_and_meet_no_lock(memorax):
    texts = write_in_parallel(memorax, each=3)

    assert rows_by_text(memorax, "parallel") == dict.fromkeys(texts, 1)
    assert all(memorax.search(text.split()[-1])[0]["text"].endswith(text) for text in texts)


def test_a_write_that_failed_after_its_commit_is_not_doubled_by_the_retry(tmp_path):
    now = datetime.now(UTC)
    memory = Memory(scope="s", id="1", kind=FACT_KIND, text=FACT, created_at=now, source=Source())

    async def store_twice():
        library = await Library.open(str(tmp_path), Snapshots(str(tmp_path / "snapshots")))
        append = library.table.append

        async def append_and_fail(rows):
            await append(rows)
            library.table.append = append
            raise OSError("the folder was not synced")

        library.table.append = append_and_fail
        for outcome in (pytest.raises(OSError, match="not synced"), contextlib.nullcontext()):
            with outcome:
                async with library.change("s") as changed:
                    changed["1"] = memory
        return len(await library.table.columns("id"))

    assert asyncio.run(store_twice()) == 1


def run_under(product, prefix, *args, stdin=b""):
    command = [*prefix, sys.executable, "-m", "memorax", *args]
    done = subprocess.run(
        command, input=stdin, cwd=product.cwd, env=product.env, capture_output=True, timeout=180
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@contextlib.contextmanager
def full_disk(product):
    """Give what to run a command under, and the system's words for the fault."""
    limits = {backend: backend.rlimit(psutil.RLIMIT_FSIZE) for backend in product.backends()}
    for backend, (_, hard) in limits.items():
        backend.rlimit(psutil.RLIMIT_FSIZE, (0, hard))
    try:
        yield ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"], "File too large"
    finally:
        for backend, limit in limits.items():
            backend.rlimit(psutil.RLIMIT_FSIZE, limit)


@contextlib.contextmanager
def read_only_home(product):
    subprocess.run(["chmod", "-R", "u-w", product.root], capture_output=True)
    try:
        yield UNPRIVILEGED, "Permission denied"
    finally:
        subprocess.run(["chmod", "-R", "u+w", product.root], capture_output=True)


def check_work_goes_on(product, fault):
    before, session = product.texts(), ClaudeSession(product)
    with fault(product) as (prefix, cause):
        ClaudeSession(product, cwd=Path(tempfile.mkdtemp(dir=product.user_home))).ask(
            "A new project"
        )
        for number in range(3):
            product.relay("claude", session.write_turn(f"{cause} {number}", "read"))
            for payload in pair_payloads(product, cause, f"{cause} {number}", "paired"):
                product.relay("trae", payload)

        assert FACT in ClaudeSession(product).ask(QUESTION)
        assert product.call("search", query=QUESTION)["results"][0]["text"] == FACT
        with pytest.raises(MemoraxError, match=rf"cannot be written \({cause}\)"):
            product.add("This finds no room")
        assert product.call("list")["total"] == len(before)
        stdin = json.dumps(prompt_payload(product)).encode()
        assert FACT in run_under(product, prefix, "hook", "claude", stdin=stdin)[1]
        assert cause in json.dumps(product.call("trace", limit=99))
        assert "wait in memory" in product.run("status").stderr

    held = [f"{cause} {number}\n\n{how}" for number in range(3) for how in ("read", "paired")]
    assert product.texts() == before + held


@linux_only
def test_while_nothing_can_be_written_recall_goes_on_and_turns_wait_in_order(fresh):
    assert run_under(fresh, UNPRIVILEGED, "add", FACT)[0] == 0

    for fault in (full_disk, read_only_home):
        check_work_goes_on(fresh, fault)

    assert rows_by_text(fresh, "") == {FACT: 1, "read": 6, "paired": 6}
    assert len(fresh.backends()) == 1


@linux_only
@pytest.mark.parametrize("fault", [full_disk, read_only_home])
def test_hooks_are_silent_when_nothing_can_be_written_and_no_backend_runs(fresh, fault):
    fresh.home.create()
    payloads = [prompt_payload(fresh), ClaudeSession(fresh).write_turn("question", "answer")]

    with fault(fresh) as (prefix, cause):
        for payload in payloads:
            stdin = json.dumps(payload).encode()
            assert run_under(fresh, prefix, "hook", "claude", stdin=stdin) == (0, "", "")
        assert not fresh.backends()
        status, _, error = run_under(fresh, prefix, "add", FACT)
        assert status == 1
        assert cause in error

    assert os.listdir(fresh.home.inbox) == []
    fresh.run("start")
    assert eventually(fresh.texts) == ["question\n\nanswer"]


@linux_only
@pytest.mark.slow
def test_catching_up_after_a_full_disk_takes_no_turn_that_the_user_kept_out(fresh):
    session = ClaudeSession(fresh)

    def finish_without_room(prompt, *variables):
        stdin = json.dumps(session.write_turn(prompt, "answer")).encode()
        with full_disk(fresh) as (prefix, _):
            done = run_under(fresh, ["env", *variables, *prefix], "hook", "claude", stdin=stdin)
        assert done == (0, "", "")

    fresh.run("off")
    finish_without_room("off")
    fresh.run("on")
    finish_without_room("missed")
    finish_without_room("disabled", "MEMORAX_DISABLE=1")
    finish_without_room("missed too")
    fresh.run("stop")
    finish_without_room("stopped")
    fresh.run("start")

    eventually(fresh.texts)
    assert fresh.texts() == ["missed\n\nanswer", "missed too\n\nanswer"]


def test_the_trace_is_whole_while_a_flush_is_failing(tmp_path):
    async def refuse(rows):
        await asyncio.sleep(0.05)
        raise Unwritable("no room")

    async def read_amid_flushes():
        journal = Journal(Home(str(tmp_path)))
        journal.table.append = refuse
        journal.record(TraceEvent(step="hook", outcome="held"))
        return (await asyncio.gather(journal.everything(), journal.flush()))[0]

    assert [event.outcome for event in asyncio.run(read_amid_flushes())] == ["held"]


def prompt_event(text):
    return sdk.PromptSubmitted(session="s", cwd=None, at=datetime.now(UTC), prompt=text)


def test_held_entries_are_bounded_and_can_be_erased(tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "MAX_HELD_BYTES", 3000)
    inbox = Inbox(Home(str(tmp_path / "missing")))

    def hold(name):
        entry = Entry(client="trae", event=prompt_event(name * 1000))
        inbox.write(name, entry, durable=False, may_hold=True)

    hold("1")
    hold("2")
    with pytest.raises(MemoraxError, match="an event was dropped"):
        hold("3")
    Home(str(tmp_path / "missing")).create()
    inbox.remove_holding(["1" * 40])

    assert inbox.names() == ["2"]


def test_a_full_inbox_refuses_more_and_keeps_what_it_has(tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "MAX_ENTRIES", 2)
    home, client = Home(str(tmp_path)), discover("trae").adapter("trae").client
    home.create()
    for text in ("first", "second"):
        queue_event(home, client, prompt_event(text))

    with pytest.raises(MemoraxError, match="the inbox holds"):
        queue_event(home, client, prompt_event("third"))

    inbox = Inbox(home)
    assert [inbox.read(name).event.prompt for name in inbox.names()] == ["first", "second"]


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


@pytest.mark.parametrize(("depth", "is_read"), [(200, True), (100_000, False)])
def test_json_is_read_to_a_depth_beyond_real_use_and_refused_past_it(memorax, depth, is_read):
    def deepened(text):
        return f'{{"extra":{nested(depth)},{text[1:]}'

    memorax.add(FACT)
    memorax.settle()
    session = ClaudeSession(memorax)
    session.append(deepened(session.line(type="system")))
    memorax.relay("claude", session.write_turn("after a deep line", "stored"))
    reply = memorax.relay("claude", deepened(json.dumps(prompt_payload(memorax))).encode())
    request = deepened(json.dumps({"cwd": str(memorax.cwd), "query": QUESTION})).encode()
    status, _ = post(memorax.home, backend_port(memorax.home), "/v1/search", request, 30)

    assert (bool(reply), status) == (is_read, 200 if is_read else 400)
    assert memorax.texts() == [FACT, "after a deep line\n\nstored"]


def test_imported_data_may_be_nested_a_hundred_levels_deep(memorax, tmp_path):
    path = tmp_path / "deep.jsonl"
    path.write_text(f'{{"text": "deep", "data": {nested(101)}}}')
    assert "nested over 100 levels" in memorax.run("import", path, status=1).stderr

    assert memorax.import_lines([{"text": "deep", "data": json.loads(nested(100))}])["stored"] == 1


def test_a_payload_over_the_limit_leaves_a_line_in_the_log(fresh):
    assert fresh.hook("claude", b"x" * (2**25 + 1)) is None

    assert "a payload of over 32 MiB was dropped" in Path(fresh.home.log).read_text()
    assert not fresh.backends()


LOGGING = """
import logging, sys, warnings
from memorax.settings.home import Home
from memorax.settings.log import log_to_file
log_to_file(Home(sys.argv[1]))
logger = logging.getLogger("memorax.test")
"""
FAILURES = """
import datetime, pyarrow
from memorax import sdk
from memorax.plugins.adapter import guard
from memorax.settings import codec
text = sys.argv[2]
def in_a_plugin(error):
    with guard("toy", "memorax_decode"):
        raise error
for fail in (
    lambda: pyarrow.array([text], pyarrow.int64()),
    lambda: pyarrow.table({}).column(text),
    lambda: in_a_plugin(KeyError(text)),
    lambda: in_a_plugin(sdk.Unreadable(text)),
    lambda: in_a_plugin(FileNotFoundError(2, "no such file", text)),
    lambda: codec.decode(f'"{text}"', datetime.datetime, "the entry"),
):
    try:
        fail()
    except Exception as error:
        assert text in str(error), error
        logger.warning("failed: %s", error)
        logger.exception("failed")
        logging.getLogger("asyncio").error(f"never retrieved: {error!r}", exc_info=error)
warnings.warn(text)
"""


def test_the_log_names_errors_but_not_the_text_that_they_quote(tmp_path):
    subprocess.run([sys.executable, "-c", LOGGING + FAILURES, tmp_path, "heron"], check=True)

    log = (tmp_path / "backend.log").read_text()
    assert "heron" not in log
    assert "ArrowInvalid" in log
    assert "the plugin toy failed in memorax_decode: KeyError at " in log


def test_hooks_rotate_the_log_when_no_backend_runs(fresh):
    fresh.home.create()
    Path(fresh.home.failure).touch()  # which keeps hooks from starting one
    log = Path(fresh.home.log)
    for letter in "ab":
        log.write_text(letter * (MAX_LOG_BYTES + 1))
        fresh.hook("claude", b"{")

    assert sorted(path.name for path in fresh.root.glob("*.log*")) == [log.name, f"{log.name}.1"]
    assert set(Path(f"{log}.1").read_text()) == {"b"}
    assert re.fullmatch(r".{23} WARNING hook claude: Unreadable.*\n", log.read_text())


@linux_only
def test_the_watch_sees_and_stops_what_native_code_sends():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
    ):
        datagrams.bind(("127.0.0.1", 0))
        stream, datagram = listener.getsockname(), datagrams.getsockname()
        send = f"import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {datagram})"

        def reach_out():
            clone = ["git", "ls-remote", "git://{}:{}/x".format(*stream)]
            for command in (clone, [sys.executable, "-c", send]):
                subprocess.run(command, env={"PATH": os.environ["PATH"]}, capture_output=True)

        assert destinations_of(reach_out, lambda _: False) == {stream, datagram}
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@linux_only
def test_with_default_settings_nothing_leaves_loopback_after_setup(fresh, repo):
    repo.git("remote", "add", "origin", "https://git.invalid/acme/api.git")
    del fresh.env["HF_HUB_OFFLINE"]
    backend_addresses = set()

    def is_the_backend(destination):
        backend_addresses.add(("127.0.0.1", backend_port(fresh.home)))
        return destination in backend_addresses

    def whole_session():
        # As our own child, since the system may let us read no other process's memory.
        command = [sys.executable, "-m", "memorax.server", fresh.root]
        with subprocess.Popen(command, env=fresh.env) as backend:
            try:
                eventually(lambda: backend_port(fresh.home))
                session = ClaudeSession(fresh)
                session.fire("SessionStart", source="startup")
                session.turn(QUESTION, FACT)
                fresh.settle()
                assert recalls(fresh)
                with mcp(fresh) as agent:
                    agent.call("save", text="Invoices are numbered per organisation")
                    assert FACT in agent.call("search", query=QUESTION)
                session.fire("SessionEnd")
                for args in (["search", QUESTION], ["status"], ["export"], ["tidy"], ["stop"]):
                    fresh.run(*args)
            finally:
                backend.terminate()

    setup = ["setup", "--yes", "--client", "claude"]
    fresh.run(*setup, env={"HF_HUB_OFFLINE": "1"})
    fresh.kill()

    tried = destinations_of(whole_session, is_the_backend)

    assert len(tried) == 1
    assert tried <= backend_addresses


def test_every_field_fault_names_tests_that_exist():
    table = re.findall(r"(?m)^\| F(\d+) \|(.*)", (ROOT / "tests/field-faults.md").read_text())

    assert [int(number) for number, _ in table] == list(range(1, 27))
    for number, row in table:
        named = re.findall(r"`(\S+\.py)::(\w+)`", row)
        assert named, number
        for path, name in named:
            assert f"def {name}(" in (ROOT / path).read_text(), (path, name)
