"""Project rules follow the work, and a remote however it is spelled."""

import json
import os
import re
import uuid

import pytest

from memorax.scope.ssh_config import real_host
from memorax.settings.errors import MemoraxError
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo
from tests.test_rules import is_captured


@pytest.fixture
def clients(tmp_path):
    for name in ("acme", "open"):
        Repo.create(tmp_path / "clients" / name).write({"rates.py": "RATE = 1\n"})
    return tmp_path / "clients"


@pytest.fixture
def user_file(memorax):
    """Write a file into the home that tests share, for this test only."""
    paths = []

    def write(name, text):
        paths.append(path := memorax.user_home / name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)

    yield write
    for path in paths:
        path.unlink()


def finish(session, prompt, tool=None, **given):
    session.write_prompt(prompt)
    if tool:
        session.write_call(tool, given)
    session.append(session.answer_line("Done"))
    session.told("Stop", last_assistant_message="Done")
    session.product.settle()


def prompts(memorax, folder):
    return [text.partition("\n")[0] for text in memorax.texts(folder)]


@pytest.mark.parametrize("limit", [["--off"], ["--sealed"], ["--client", "codex"]], ids=str)
def test_t3_t4_work_in_a_closed_project_stays_out_of_the_folder_above(memorax, clients, limit):
    memorax.run("rules", "add", "--path", clients / "acme", *limit)
    session = ClaudeSession(memorax, clients)

    finish(session, "before", "Edit", file_path=str(clients / "open/rates.py"))
    finish(session, "closed", "Edit", file_path=str(clients / "acme/rates.py"))
    finish(session, "more about it")
    finish(session, "after", "Edit", file_path=str(clients / "open/rates.py"))
    finish(session, "by a command", "Bash", command="cd acme && cat rates.py")

    assert prompts(memorax, clients) == ["before", "after"]
    memorax.run("import", "--client", "claude", session.transcript, cwd=clients)
    assert prompts(memorax, clients) == ["before", "after"]


def test_a_turn_that_only_read_a_closed_project_stays_out(memorax, clients):
    memorax.run("rules", "add", "--path", clients / "acme", "--off")
    session, given = ClaudeSession(memorax, clients), {"file_path": str(clients / "acme/rates.py")}
    finish(session, "before")

    session.write_prompt("what are their rates?")
    session.write_call("Read", given)
    session.told("PostToolUse", tool_name="Read", tool_input=given, tool_response={})
    session.append(session.answer_line("They pay 1"))
    session.told("Stop", last_assistant_message="They pay 1")

    assert prompts(memorax, clients) == ["before"]


@pytest.mark.parametrize(
    ("command", "is_stored"),
    [
        ("sed -i s/1/2/ acme/*.py", False),
        ("sed -i s/1/2/ */rates.py", False),
        ('cat "$HOME/../../{relative}/acme/rates.py"', False),
        ('cd "Big Bank" && ls', False),
        ("ls Big\\ Bank", False),
        ("cd open && cat ../acme/rates.py", False),
        ("rm -r acme/gone/gone.py", False),
        ("pytest acme/rates.py::test_rate", False),
        ("bash -c 'wc acme/rates.py' # it's long", False),
        ('git -C open commit -m "port the fix from acme to here"', True),
        ("git -C open diff origin/main", True),
    ],
)
def test_a_command_counts_by_the_paths_that_it_names(memorax, clients, command, is_stored):
    (clients / "Big Bank").mkdir()
    memorax.run("rules", "add", "--path", clients / "[aB]*", "--off")
    relative = os.path.relpath(clients, memorax.user_home.parent.parent)

    finish(
        ClaudeSession(memorax, clients), "run", "Bash", command=command.format(relative=relative)
    )

    assert prompts(memorax, clients) == ["run"] * is_stored


def test_guarded_work_leaves_no_prompt_preference_or_saved_fact(memorax, clients):
    memorax.run("rules", "add", "--path", clients / "acme", "--sealed")
    session = ClaudeSession(memorax, clients)
    session.ask("look up their wombat rate")
    finish(session, "look up their wombat rate", "Grep", pattern="RATE", path="acme")

    session.ask("remember: their quokka discount is twelve percent")
    agent = {"client": "claude", "session": session.id}
    with pytest.raises(MemoraxError, match="rules keep apart"):
        memorax.add("Their numbat fee is nine", clients, agent=agent)

    assert memorax.texts(clients) == []
    assert not re.search("wombat|quokka|numbat", memorax.everything_written())


@pytest.mark.parametrize("limit", [["--sealed"], ["--client", "claude"]], ids=str)
def test_a_look_at_the_folder_above_under_the_same_rule_loses_nothing(memorax, clients, limit):
    memorax.run("rules", "add", "--path", clients, *limit)
    session = ClaudeSession(memorax, clients / "acme")

    finish(session, "above", "Bash", command="ls ..")
    finish(session, "beside", "Bash", command="cat ../open/rates.py")

    assert prompts(memorax, clients / "acme") == ["above"] + ["beside"] * ("--client" in limit)


def test_a_sealed_project_still_keeps_its_own_work(memorax, clients):
    memorax.run("rules", "add", "--path", clients / "acme", "--sealed")

    finish(ClaudeSession(memorax, clients / "acme"), "own", "Edit", file_path="rates.py")

    assert prompts(memorax, clients / "acme") == ["own"]


def test_t5_t6_a_rule_covers_the_repositories_inside_what_it_matches(memorax, tmp_path):
    shop = Repo.create(tmp_path / "shop", "https://github.com/acme/shop.git")
    vendored = Repo.create(shop.path / "vendor/lib").path
    library = Repo.create(tmp_path / "library", f"https://git.example.com/{uuid.uuid4().hex}/lib")
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "module")
    Repo(shop.path / "module").git("remote", "set-url", "origin", "https://git.example.com/a/lib")
    local_clone = shop.clone(tmp_path / "copy").path

    memorax.run("rules", "add", "--remote", "github.com/acme", "--off")

    assert not any(is_captured(memorax, f) for f in (vendored, shop.path / "module", local_clone))
    assert is_captured(memorax, library.path)


@pytest.mark.parametrize(
    "remote",
    [
        "git@github-work:{}/shop.git",
        "ssh://github-work/{}/shop",
        "gh:{}/shop.git",
        "work:{}/shop.git",
        "ssh://git@ssh.github.com:443/{}/shop.git",
        "https://www.github.com/{}/Shop/",
    ],
)
def test_t7_t8_t9_a_rule_knows_a_remote_in_every_spelling(memorax, tmp_path, user_file, remote):
    user_file(".ssh/config", "Include work\nHost other\n  HostName example.com\n")
    user_file(".ssh/work", "Host github-work\n\tHostName=github.com\n")
    user_file(".gitconfig", '[url "https://github.com/"]\n\tinsteadOf = gh:\n[include]\npath=.more')
    user_file(".more", '[url "git@github-work:"]\n\tinsteadOf = work:\n')
    memorax.run("rules", "add", "--remote", "github.com/acme", "--off")

    assert not is_captured(memorax, Repo.create(tmp_path / "a", remote.format("acme")).path)
    assert is_captured(memorax, Repo.create(tmp_path / "b", remote.format("acme-fans")).path)


@pytest.mark.parametrize(
    ("config", "host"),
    [
        ("Host *-work !gh-work\n HostName a.example\nHost gh-*\n HostName b.example", "b.example"),
        ('Match host gh-work\n HostName "%h.example"', "gh-work.example"),
        ('Match exec "false"\n HostName a.example', "gh-work"),
        ("\ufeffhost GH-work\r\n hostname A.example # the office\r\n", "a.example"),
        ("Include config", "gh-work"),
    ],
)
def test_an_alias_is_read_as_ssh_reads_it(tmp_path, monkeypatch, config, host):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/config").write_text(config)

    assert real_host("gh-work") == host


def test_t10_a_rule_says_what_it_matches(memorax, tmp_path):
    owner = f"github.com/{uuid.uuid4().hex}"
    memorax.add("A fact", Repo.create(tmp_path / "shop", f"https://{owner}/shop").path)

    assert (
        "No known project" in memorax.run("rules", "add", "--remote", f"{owner}x", "--off").stdout
    )
    assert f"{owner}/shop" in memorax.run("rules", "add", "--remote", owner, "--off").stdout
    assert memorax.json("rules")["matches"] == [[], [f"{owner}/shop"]]


def test_t11_a_repository_of_dotfiles_claims_only_the_folders_that_it_tracks(fresh):
    home = fresh.user_home
    taxes, novel = home / "taxes", home / "novel"
    dotfiles = Repo(home)
    dotfiles.git("init")
    dotfiles.write({".vim/vimrc": "", "taxes/2026.txt": "", "novel/one.txt": ""})
    dotfiles.git("add", ".vim")
    fresh.run("add", "The receipts are in the blue box", cwd=taxes)
    fresh.add("Plugins load lazily", home / ".vim")

    assert fresh.texts(novel) == []
    assert fresh.texts(taxes) == ["The receipts are in the blue box"]
    assert fresh.texts(home) == ["Plugins load lazily"]
    dotfiles.git("add", "taxes")
    assert fresh.texts(taxes) == ["The receipts are in the blue box"]
    dotfiles.git("remote", "add", "origin", "https://github.com/acme/shop")
    fresh.run("rules", "add", "--remote", "github.com/acme", "--off")
    assert not is_captured(fresh, novel)
    assert is_captured(fresh, Repo.create(home / "own").path)


@pytest.mark.slow
def test_memories_follow_their_folder_out_of_a_repository_of_dotfiles(fresh):
    home = fresh.user_home
    dotfiles = Repo(home)
    dotfiles.git("init")
    dotfiles.write({"taxes/2026.txt": "sums", "novel/one.txt": "words"})
    # While it tracks them, they share its scope, as all did in earlier releases.
    dotfiles.git("add", "taxes", "novel")
    fresh.run("add", "The receipts are scanned", "--file", "2026.txt", cwd=home / "taxes")
    finish(ClaudeSession(fresh, home / "novel"), "name the heroine")
    assert len(fresh.texts(home)) == 2

    fresh.run("stop")
    dotfiles.git("rm", "-r", "--cached", "taxes", "novel")
    (fresh.root / "run/dotfiles-sorted").unlink()
    fresh.run("start")

    assert prompts(fresh, home / "novel") == ["name the heroine"]
    assert [line["files"] for line in fresh.export(cwd=home / "taxes")] == [["2026.txt"]]
    assert json.dumps(fresh.export("--all")).count("heroine") == 1
