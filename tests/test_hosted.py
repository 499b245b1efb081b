import contextlib
import copy
import json
import sqlite3
import stat
import subprocess
import sys
import threading
import time
import uuid

import pytest
from click.testing import CliRunner

from memorax import sdk
from memorax.builtin.hosted import accounts, commands, memorax_code, plugin, search, sender
from memorax.builtin.hosted import service as wire
from memorax.builtin.hosted.workspaces import workspace_of
from memorax.hosts.plugin_host import home_host
from tests.support.claude_session import ClaudeSession
from tests.support.hosted_service import KEY, HostedService
from tests.support.product import eventually
from tests.support.repository import Repo


class Account:
    """`memorax account`, run in this process."""

    def __init__(self, product, service):
        self.service = service
        self.host = home_host(product.home, "hosted")

    def run(self, *args, stdin=""):
        done = CliRunner().invoke(
            commands.account,
            [*map(str, args), "--json"],
            input=stdin,
            env={"MEMORAX_API_KEY": None},
            obj=self.host,
            catch_exceptions=False,
        )
        assert done.exit_code == 0, done.output
        assert KEY not in done.output
        return json.loads(done.stdout)

    def connect(self, *args, key=KEY):
        where = ("--endpoint", self.service.url, "--user", "ada")
        return self.run("connect", *where, "--yes", *args, stdin=key)

    def findings(self):
        return [finding.problem for finding in plugin.memorax_check(self.host)]


@pytest.fixture
def service():
    service = HostedService()
    yield service
    service.close()


@pytest.fixture
def unconnected(memorax, service):
    account = Account(memorax, service)
    yield account
    account.run("disconnect")


@pytest.fixture
def account(unconnected):
    unconnected.connect()
    return unconnected


def say(session, *turns):
    for turn in turns:
        session.product.relay("claude", session.write_turn(*turn))
        session.product.settle()


def notice(session):
    reply = session.product.relay("claude", session.payload("UserPromptSubmit", prompt="hi"))
    return (reply or {}).get("systemMessage", "")


def answering(status, reply=b"", **headers):
    return lambda verb, body: (status, reply, {k.replace("_", "-"): v for k, v in headers.items()})


def test_without_an_account_no_hook_loads_or_writes_anything(tmp_path):
    script = """
import pathlib, sys, types
from memorax.builtin.hosted import plugin
host = types.SimpleNamespace(connection_folder=pathlib.Path("hosted"))
given = [*plugin.memorax_search(host, "q", 1), *plugin.memorax_context(host)]
assert not given + [*plugin.memorax_check(host)] and plugin.memorax_background(host) is None
print(*(name for name in sys.modules if "hosted." in name or name in ("httpx", "sqlite3")))
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert loaded.split() == ["memorax.builtin.hosted.plugin"]
    assert not list(tmp_path.iterdir())


def test_connecting_says_what_is_sent_asks_and_keeps_the_key_private(memorax, unconnected, service):
    command = ("account", "connect", "--endpoint", service.url, "--user", "ada")
    unasked = memorax.run(*command, stdin=KEY.encode(), status=1)
    assert "each new turn" in unasked.stderr
    assert "--yes" in unasked.stderr
    assert not service.requests

    shown = memorax.run(*command, "--yes", env={"MEMORAX_API_KEY": KEY})
    assert f"…{KEY[-4:]}" in shown.stdout
    assert KEY not in shown.stdout + shown.stderr
    [holder] = [path for path in memorax.files() if KEY.encode() in path.read_bytes()]
    assert (holder.parent.name, stat.S_IMODE(holder.stat().st_mode)) == ("connection", 0o600)

    assert unconnected.run("disconnect") == unconnected.run() == {"connected": False}
    service.requests.clear()
    memorax.add("Made after leaving")
    assert memorax.search("leaving")
    assert not holder.exists()
    assert not service.requests


def test_a_wrong_key_or_a_redirect_connects_nothing(unconnected, service):
    with pytest.raises(sdk.Refusal, match="HTTP 401, the key is not accepted"):
        unconnected.connect(key="another")
    with pytest.raises(sdk.Refusal, match="not one word"):
        unconnected.connect(key="two\nlines")
    service.interfere = answering(200, {"success": False, "error": {"detail": f"{KEY}\x1b[2J no"}})
    with pytest.raises(sdk.Refusal, match=rf"\(…{KEY[-4:]} \[2J no\)"):
        unconnected.connect()
    service.interfere = answering(307, Location=f"{service.url}/elsewhere")
    with pytest.raises(sdk.Refusal, match="HTTP 307"):
        unconnected.connect()
    assert {path for path, _, _ in service.requests} == {"/v1/memories/search"}
    assert unconnected.run() == {"connected": False}


@pytest.mark.parametrize(
    "url",
    [
        "http://service.invalid",
        "http://127.0.0.1.invalid",
        "https://a:hunter2@service.invalid",
        "service.invalid",
        "http://[1]",
    ],
)
def test_an_endpoint_is_https_or_loopback(url):
    with pytest.raises(sdk.Refusal) as refusal:
        accounts.checked_endpoint(url)
    assert "hunter2" not in str(refusal.value)


def test_a_memorax_code_configuration_is_taken_over(unconnected, service, tmp_path):
    path = tmp_path / "config.toml"
    text = f'[memorax]\nendpoint = "{service.url}/"\nuser_id = "李"\napi_key = "{KEY}"\nx = 1\n'
    path.write_text(text, "utf-8-sig", newline="\r\n")
    status = unconnected.run("connect", "--from-memorax-code", path, "--yes")
    assert (status["endpoint"], status["user"], status["sends"]) == (service.url, "李", False)

    path.write_text(f"{text}[memory.writeback]\nenabled = true\n")
    preset = memorax_code.read(tmp_path)
    assert (preset.sends, preset.language) == (True, "zh")
    path.write_text(text.replace(f'"{KEY}"', KEY))
    with pytest.raises(sdk.Refusal, match="line 4") as refusal:
        memorax_code.read(path)
    assert KEY not in str(refusal.value)


@pytest.mark.parametrize(
    ("remote", "slug"),
    [
        ("git@github.com:Acme/Billing-API.git", "Billing-API"),
        ("https://example.com/a/My%20Caf%C3%A9.git?x=1", "My-Café"),
        ("/srv/git/other.git", "my-work-2"),
        (None, "my-work-2"),
    ],
)
def test_a_project_has_the_name_that_memorax_code_gave_it(memorax, tmp_path, remote, slug):
    repo = Repo.create(tmp_path / "my work@２", remote)
    for folder in (repo.path, repo.add_worktree("fix")):
        project = home_host(memorax.home, "hosted").at(folder).project
        workspace = workspace_of(project.scope, project.remote, project.root, is_repository=True)
        assert workspace.user_id("ada") == f"ada@{slug}"


def test_search_joins_hosted_memories_to_local_ones(memorax, account, service, repo):
    memorax.add("The logo is green")
    memorax.add("Release builds need LTO off")
    service.items["ada@project"] = [
        {
            "memory": "",
            "summary": "Deploy to staging with make ship, password=hunter2",
            "metadata": {"memory_type": "procedural"},
            "updated_at": "2026-03-04T05:06:07Z",
        },
        {"content": "Release builds need LTO off"},
        {"text": "Staging is in Oslo", "metadata": None, "created_at": 1_700_000_000},
        "junk",
    ]
    found = memorax.search(f"deploy {repo.path}/app to staging <private>Oslo</private>")

    body = service.bodies("search")[-1]
    assert body.pop("query").startswith("deploy ./app to staging")
    assert body == {"user_id": "ada@project", "top_k": 10, "k_dense": 10, "k_sparse": 10}
    assert "Oslo" not in str(service.requests)
    assert [(r["kind"], r["created_at"][:10]) for r in found if r["remarks"]] == [
        ("procedural", "2026-03-04"),
        ("unclassified", "2023-11-14"),
    ]
    assert found[0]["text"].endswith("make ship, password=[REDACTED:CREDENTIAL]")
    assert [r["text"] for r in found].count("Release builds need LTO off") == 1
    assert [r["score"] for r in found] == sorted((r["score"] for r in found), reverse=True)

    asked = len(service.bodies("search"))
    assert "make ship" not in ClaudeSession(memorax).context("how do we deploy to staging?")
    memorax.search("staging", kind="fact")
    assert len(service.bodies("search")) == asked


@pytest.mark.parametrize("fault", [answering(503), answering(200, b"<html>")])
def test_a_failing_service_fails_no_search_and_is_left_alone(memorax, account, service, fault):
    memorax.add("The logo is green")
    service.interfere = lambda verb, body: verb == "search" and fault(verb, body)
    for _ in range(2):
        assert memorax.call("search", query="logo")["results"][0]["text"] == "The logo is green"
    assert [body["query"] for body in service.bodies("search")] == ["connection test", "logo"]
    assert account.run()["last_error"].startswith("search: ")


def test_a_silent_service_is_given_up(account, service, repo, monkeypatch):
    monkeypatch.setattr(search, "_SECONDS", 0.05)
    released = threading.Event()
    service.interfere = lambda verb, body: released.wait(60) and None
    assert search.search(account.host.at(repo.path), "logo", 5) == []
    released.set()
    assert "no answer" in account.findings()[0]


def test_turns_wait_until_there_are_eight_or_the_session_is_idle(
    memorax, account, service, repo, monkeypatch
):
    session = ClaudeSession(memorax)
    say(session, *((f"question {n}", f"see {repo.path}/{n}.py") for n in range(9)))
    [body] = copy.deepcopy(eventually(lambda: service.added))

    assert service.texts()[:2] == ["question 0", "see ./0.py"]
    assert [message["role"] for message in body["messages"]] == ["user", "assistant"] * 8
    assert body["metadata"].pop("idempotency_key").startswith("automatic-buffer:v1:claude:")
    assert body.pop("timestamp") == body.pop("messages")[0]["timestamp"]
    assert body == {
        "user_id": "ada@project",
        "session_id": session.id,
        "memory_output_language": "en",
        "content_type": "code",
        "mode": "default",
        "async_mode": True,
        "metadata": {
            "source": "memorax-code",
            "tags": ["memorax-code"],
            "memorax_code_memory_scope": "repository-name.v1",
            "memorax_code_base_user_id": "ada",
            "memorax_code_workspace": "project",
            "memorax_code_session_id": session.id,
            "memorax_code_timestamp_sources": ["native"] * 16,
        },
    }
    assert str(repo.path.parent) not in str(service.requests)

    assert 0 < sender.send_due(account.host) <= 600
    assert account.run()["queued"] == 1
    assert b"question" not in (account.host.connection_folder / "ledger.sqlite").read_bytes()
    monkeypatch.setattr(sender, "_IDLE_SECONDS", 0)
    assert sender.send_due(account.host) is None
    assert service.texts()[16:] == ["question 8", "see ./8.py"]


def test_a_long_turn_goes_in_parts_and_resumes_at_the_one_that_failed(memorax, account, service):
    answer = " ".join(f"word{n}" for n in range(2400))
    say(ClaudeSession(memorax), ("why?", answer))
    service.interfere = lambda verb, body: body["chunk"]["index"] == 1 and (502, b"", {})
    with pytest.raises(sdk.Refusal, match="HTTP 502"):
        account.run("flush")
    service.interfere = lambda verb, body: None
    account.run("flush")

    assert service.texts() == ["why?", answer[:8000], answer[7600:15600], answer[15200:]]
    assert [(b["chunk"]["index"], b["chunk"]["count"]) for b in service.added] == [
        (n, 3) for n in range(3)
    ]
    keys = [body["metadata"]["idempotency_key"] for body in service.bodies("add")]
    assert len(keys) >= 5
    assert sorted(set(keys)) == [f"{keys[0][:-1]}{n}" for n in range(3)]


def test_only_the_users_own_new_memories_are_sent_and_only_once(memorax, unconnected, service):
    earlier = memorax.add("From before")
    unconnected.connect()
    memorax.call("edit", id=earlier, text="From before, edited")
    records = [
        {"text": "Imported fact"},
        {"user": "Imported", "assistant": "turn"},
        {"text": "A commit", "kind": "commit"},
        {"user": "Shared", "assistant": "turn", "source": {"client": "codex", "author": "bo"}},
    ]
    memorax.call("import-records", records=records)
    memorax.call("put", kind="handoff", key="k", text="A handoff", data={})
    fact = memorax.add("Use pnpm")
    eventually(lambda: service.added)
    memorax.call("edit", id=fact, text="Use pnpm 9")
    say(ClaudeSession(memorax), ("kept", "one"), ("forgotten", "two"), ("erased", "three"))
    eventually(lambda: unconnected.run()["queued"] == 3)
    ids = {m["text"].split()[0]: m["id"] for m in memorax.call("list")["results"]}
    memorax.call("forget", ids=[ids["forgotten"]])
    memorax.call("forget", ids=[ids["erased"]], erase=True)

    assert unconnected.run("flush") == {"sent": 1}
    assert service.texts() == ["Use pnpm", "kept", "one"]
    assert service.added[0]["mode"] == "pre_summarized"


@pytest.mark.parametrize("rule", ["sealed = true", 'mode = "off"'])
def test_nothing_leaves_a_guarded_project_even_if_queued(memorax, account, service, repo, rule):
    say(ClaudeSession(memorax), ("queued", "before the rule"))
    eventually(lambda: account.run()["queued"])
    memorax.configure(f'[[projects]]\npath = "{repo.path}"\n{rule}\n')
    service.requests.clear()
    say(ClaudeSession(memorax), ("made", "under the rule"))
    memorax.search("anything")
    account.run("flush")
    memorax.configure("")
    account.run("flush")
    assert not service.requests


@pytest.mark.parametrize("moves", [False, True])
def test_what_was_made_under_a_rule_stays_here_when_it_changes_later(
    memorax, account, service, repo, moves
):
    memorax.configure(f'[[projects]]\npath = "{repo.path}"\nsealed = true\n')
    sealed = memorax.add("Made under the seal")
    account.run("flush")
    memorax.configure("")
    if moves:
        repo.git("remote", "add", "origin", f"https://example.com/acme/{uuid.uuid4().hex}.git")
    memorax.call("edit", id=sealed, text="Made under the seal, and edited")
    memorax.add("Made in the open")
    account.run("flush")
    assert service.texts() == ["Made in the open"]


@pytest.fixture
def move(unconnected, service, tmp_path):
    def move(settings=""):
        path = tmp_path / "config.toml"
        connection = f'endpoint = "{service.url}"\nuser_id = "ada"\napi_key = "{KEY}"'
        path.write_text(f"[memorax]\n{connection}\n[memory.writeback]\nenabled = true\n{settings}")
        return ("connect", "--from-memorax-code", path, "--yes")

    return move


def test_an_upload_is_masked_and_the_local_copy_is_not(memorax, unconnected, service, move):
    unconnected.run(*move())
    answer = "Build 9e107d9d372bb6826bd81d3542a419d6 is on call at +1 202 555 0143"
    say(ClaudeSession(memorax), ("who?", answer), ("+1 202 555 0143", "Only a number was asked"))

    assert unconnected.run("flush") == {"sent": 1}
    assert service.texts() == [
        "who?",
        "Build [REDACTED:OPAQUE_ID] is on call at [REDACTED:LONG_NUMBER]",
    ]
    assert answer in str(memorax.call("list"))


@pytest.mark.parametrize(
    ("settings", "variables", "told", "sent"),
    [
        ("[memory.cli]\nadd_enabled = false", {}, "no facts ([memory.cli]", ["why?", "it is so"]),
        ("[clients]\nclaude = false\ncodex = true", {}, "other than codex", ["A fact"]),
        ("[clients]\nclaude = true", {}, "other than claude", ["A fact", "why?", "it is so"]),
        ("", {"MEMORAX_CODE_MEMORAX_WRITEBACK_ENABLED": "false"}, "facts (MEMORAX_CODE_", []),
        ("max_message_chars = 7", {}, "cut at 7", ["A fact", "why?", "it is "]),
        ("[memory.cli]\nmax_memory_chars = 5", {}, "over 5", ["why?", "it is so"]),
    ],
)
def test_an_opt_out_is_taken_over_named_and_outlasts_a_new_key(
    memorax, unconnected, service, move, settings, variables, told, sent
):
    assert told in memorax.run("account", *map(str, move(settings)), env=variables).stderr
    unconnected.connect()
    memorax.add("A fact")
    say(ClaudeSession(memorax), ("why?", "it is so"))
    unconnected.run("flush")
    assert service.texts() == sent


@pytest.mark.parametrize(
    ("settings", "variable", "expected"),
    [
        ("", "MEMORAX_WRITEBACK_ENABLED=0", {"turns": True, "facts": True}),
        ("", "MEMORY_WRITEBACK_ENABLED= OFF ", {"turns": False}),
        ("", "MEMORY_WRITEBACK_ENABLED=perhaps", {"turns": True}),
        ("", "MEMORY_WRITEBACK_BUFFER_MAX_TURNS=-1", {"turns": False}),
        ("buffer_max_turns = -1", "X=", {"turns": False}),
        ("buffer_max_turns = -1", "MEMORY_WRITEBACK_BUFFER_MAX_TURNS=4", {"turns": True}),
        ("", "MEMORY_CLI_ADD_ENABLED=no", {"turns": True, "facts": False}),
        ("[memory.cli]\nadd_enabled = false", "MEMORY_CLI_ADD_ENABLED=1", {"facts": True}),
        ("[memory.cli]\nadd_enabled = false", "MEMORY_CLI_ADD_ENABLED=", {"facts": False}),
        ("", "MEMORY_CLI_MAX_MEMORY_CHARS=30", {"max_fact_chars": 30}),
        ("", "MEMORY_CLI_MAX_MEMORY_CHARS=0", {"max_fact_chars": 2000, "clients": None}),
        ("max_message_chars = 9", "MEMORY_WRITEBACK_MAX_MESSAGE_CHARS=5", {"max_message_chars": 5}),
        ("[clients]", "X=", {"clients": ()}),
    ],
)
def test_variables_count_as_they_did_for_memorax_code(
    move, monkeypatch, settings, variable, expected
):
    monkeypatch.setenv(*f"MEMORAX_CODE_{variable}".split("="))
    monkeypatch.setenv("MEMORAX_CODE_MEMORAX_USER_ID", "bo")
    preset = memorax_code.read(move(settings)[2])
    assert {name: getattr(preset.uploads, name) for name in expected} == expected
    assert preset.user == "bo"


def test_opt_outs_can_be_changed_and_lifting_one_sends_nothing_earlier(
    memorax, unconnected, service
):
    assert not unconnected.connect("--search-only")["uploads"]["facts"]
    memorax.add("While only searching")
    assert not unconnected.run("set", "--turns")["uploads"]["facts"]
    kept = memorax.add("While facts were off")
    say(ClaudeSession(memorax), ("queued", "before its client was left out"))
    unconnected.run("set", "--facts", "--clients", "codex, trae")
    memorax.call("edit", id=kept, text="While facts were off, edited")
    memorax.add("Now")
    unconnected.run("flush")

    assert service.texts() == ["Now"]
    assert "Clients     codex, trae" in memorax.run("account").stdout
    assert unconnected.run("set", "--clients", "all")["uploads"]["clients"] is None
    assert not unconnected.run("set", "--no-turns", "--no-facts")["sends"]


def test_an_account_of_the_first_release_keeps_sending(memorax, account, service):
    folder = account.host.connection_folder
    saved = {"endpoint": service.url, "user": "ada", "key": KEY, "language": "en", "sends": True}
    with sender.lock(folder), contextlib.closing(sqlite3.connect(folder / "ledger.sqlite")) as db:
        accounts.path_in(folder).write_text(json.dumps(saved))
        db.execute("DROP TABLE closed")
    memorax.add("Still sent")
    account.run("flush")
    assert service.texts() == ["Still sent"]


def test_search_only_sends_no_memory(memorax, unconnected, service):
    unconnected.connect("--search-only")
    memorax.add("Stays here")
    assert unconnected.run("flush") == {"sent": 0}
    assert not service.bodies("add")


def test_a_refused_batch_blocks_no_other_and_is_reported(memorax, account, service):
    service.interfere = lambda verb, body: "Odd" in str(body) and (422, b"", {})
    odd = memorax.add("Odd one")
    memorax.add("Plain one")
    eventually(lambda: service.added and not account.run()["queued"])

    assert account.run()["refused"] == [odd]
    assert "HTTP 422" in account.findings()[0]
    assert "refused" in notice(ClaudeSession(memorax))
    service.interfere = lambda verb, body: None
    assert account.run("flush") == {"sent": 1}
    assert service.texts() == ["Plain one", "Odd one"]
    assert not account.findings()


def test_a_batch_that_crashes_the_service_lets_others_pass(memorax, account, service):
    service.interfere = lambda verb, body: "Odd" in str(body) and (500, b"", {})
    memorax.add("Odd one")
    memorax.add("Plain one")
    for _ in range(4):
        sender.flush(account.host)
    assert service.texts() == ["Plain one"]
    assert account.run()["queued"] == 1


def test_retry_after_is_obeyed_and_a_new_key_keeps_the_queue(memorax, account, service):
    service.interfere = answering(429, Retry_After="1800")
    memorax.add("First")
    eventually(lambda: account.run()["last_error"])
    memorax.add("Second")
    assert 900 < sender.send_due(account.host) <= 1800
    assert len(service.bodies("add")) == 1

    service.interfere, service.key = lambda verb, body: None, "rotated"
    with pytest.raises(sdk.Refusal, match="HTTP 401"):
        account.run("flush")
    assert "key is not accepted" in notice(ClaudeSession(memorax))
    account.connect(key="rotated")
    eventually(lambda: service.texts() == ["First", "Second"])


def test_retry_after_may_be_a_date():
    date = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 1000))
    assert 900 < wire._seconds_until(date) <= 1000
    assert wire._seconds_until("soon") == 0


def test_a_low_quota_is_told_once_at_a_tenth_and_once_at_zero(memorax, account, service):
    session, told = ClaudeSession(memorax), []
    for remaining in (50, 10, 9, 0, 0, 80, 5):
        service.set_quota("memory_search", remaining, 100)
        memorax.search("anything")
        told += notice(session).split()[1:2]
    assert told == ["10", "0", "5"]
    assert account.run()["quota"] == {"search": {"remaining": 5, "limit": 100}}


def test_a_kill_while_sending_loses_nothing_and_repeats_the_same_request(memorax, account, service):
    session, killed = ClaudeSession(memorax), threading.Event()
    service.interfere = lambda verb, body: killed.wait(60) and None
    say(session, ("in", "flight"))
    with memorax.spawn("account", "flush") as process:
        eventually(lambda: service.bodies("add"))
        process.kill()
    killed.set()
    say(session, ("one", "more"))

    account.run("flush")
    first, repeated, later = service.bodies("add")
    assert first == repeated
    assert [message["content"] for message in later["messages"]] == ["one", "more"]
