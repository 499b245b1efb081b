import json
import re
import subprocess
import sys

import pytest

from memorax import __version__
from tests.support.claude_session import ClaudeSession


def test_add_search_list_and_show(memorax, repo):
    added = memorax.json("add", "Release builds need LTO off", "--file", "Cargo.toml")["id"]
    memorax.add("Invoices are numbered per organisation")
    memorax.settle()

    best = memorax.json("search", "optimised compile for shipping", "--limit", "1")["results"]
    assert [(hit["id"], hit["text"]) for hit in best] == [(added, "Release builds need LTO off")]
    assert [line[:14] for line in memorax.run("list").stdout.splitlines()][1] == added
    assert "Cargo.toml" in memorax.run("show", added[:6]).stdout
    assert "no memory 'zzz'" in memorax.run("show", "zzz", status=1).stderr


@pytest.mark.slow
def test_status_never_starts_the_backend_and_shows_the_last_counts(fresh):
    before = fresh.json("status")
    assert (before["backend"]["running"], before["memories"]) == (False, 0)
    assert not fresh.root.exists()

    fresh.run("add", "one")
    fresh.settle()
    assert fresh.json("status")["backend"]["pid"] == fresh.backends()[0].pid
    fresh.run("stop")

    after = fresh.json("status")
    assert (after["backend"]["running"], after["memories"], after["pending"]) == (False, 1, 0)
    assert after["scope"] == before["scope"]


def test_stored_text_cannot_drive_the_terminal(memorax):
    added = memorax.add("walrus \x1b]0;title\x07 \x1b[2J \x9b31m \rover")

    for command in (["search", "walrus"], ["list"], ["show", added]):
        shown = memorax.run(*command).stdout
        assert "walrus" in shown
        assert not set(shown) & set("\x1b\x07\x9b\r")


def test_f26_a_legacy_code_page_breaks_nothing(memorax):
    text = "café ★ 設定 🎉"
    legacy = {"PYTHONIOENCODING": "cp1252", "LANG": "C"}
    stop = ClaudeSession(memorax).write_turn(text, text)

    memorax.hook("claude", json.dumps(stop, ensure_ascii=False).encode(), env=legacy)

    assert memorax.texts() == [f"{text}\n\n{text}"]
    process = memorax.spawn("search", "café", env=legacy)
    assert "café ? ?? ?".encode("cp1252") in process.communicate()[0]


def test_an_invalid_config_is_named_and_keeps_recall_off_and_turns_waiting(memorax):
    memorax.add("The staging queue is called heron")
    memorax.configure("[recall]\nenabeld = false\n")

    assert ClaudeSession(memorax).ask("what is the staging queue called?") == ""
    ClaudeSession(memorax).turn("question", "answer")
    assert "enabeld" in memorax.run("status").stderr
    memorax.configure("")
    assert memorax.texts()[1:] == ["question\n\nanswer"]


@pytest.mark.parametrize(
    "args", [["nonsense"], ["search"], ["import"], ["search", "x", "--limit=0"]]
)
def test_wrong_usage_exits_2(memorax, args):
    assert "Usage:" in memorax.run(*args, status=2).stderr


def test_version_and_logs(memorax):
    assert memorax.run("--version").stdout == f"memorax {__version__}\n"
    assert "listens on 127.0.0.1" in memorax.run("logs", "--lines", "9999").stdout


def test_help_opens_with_the_everyday_commands_and_files_each_plugins_under_a_heading(memorax):
    groups = re.findall(r"(?m)^(\w.*):\n((?:  .*\n)+)", memorax.run("--help").stdout)
    names = {title: re.findall(r"(?m)^  (\S+)", rows) for title, rows in groups[1:]}

    assert next(iter(names.values())) == ["search", "add", "list", "show", "forget", "status"]
    assert "code" in names["Know the code"]
    assert "From plugins" not in names


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_t21_piped_text_that_is_not_utf8_is_refused(memorax, encoding):
    refused = memorax.run("add", "-", stdin="The café is closed".encode(encoding), status=1)

    assert "not UTF-8" in refused.stderr
    assert memorax.texts() == []


def test_t22_an_endless_pipe_is_refused_soon_after_the_limit(memorax):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        command = [sys.executable, "-m", "memorax", "add", "-"]
        where = {"cwd": memorax.cwd, "env": memorax.env}
        done = subprocess.run(command, stdin=endless.stdout, capture_output=True, **where)

    assert done.returncode == 1
    assert b"over 1,000,000 characters" in done.stderr


def test_a_plain_search_prints_what_the_full_command_does(memorax):
    memorax.add("Release builds need LTO off")
    memorax.add("Debug builds are slow")
    memorax.settle()

    for form in (["--limit", "1"], ["--limit=1", "--json"], ["--", "-builds"]):
        plain = memorax.run("search", "builds", *form).stdout
        assert plain == memorax.run("search", "--kind=fact", "builds", *form).stdout
    memorax.run("search", "builds", "--limit", "0", status=2)
