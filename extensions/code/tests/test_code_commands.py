"""`memorax code`, the tool, and the life of the index process."""

import json
import os
import re
import shutil
from multiprocessing import AuthenticationError, connection
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from memorax import sdk
from memorax.hosts.plugin_host import home_host
from memorax_code.indexer import source_files
from memorax_code.service import channel, registry, supervisor
from memorax_code.service.client import ask_briefly
from memorax_code.service.indexes import Indexes
from tests.support.mcp_client import mcp
from tests.support.product import eventually
from tests.support.repository import Repo

SHOP = {
    "shop/__init__.py": "",
    "shop/text.py": 'def slugify(title):\n    """Fit a heading for a URL."""\n    return title\n',
    "shop/cart.py": (
        "from shop.text import slugify\n\n"
        "class Cart:\n"
        "    def add_item(self, name):\n"
        "        slugify(name)\n"
        "        return slugify(name)\n"
    ),
    "tests/test_text.py": "def slugify():\n    pass\n",
    "docs/guide.md": "# Guide\n\n## Refunds\n\nMoney goes back within a fortnight.\n",
}


@pytest.fixture
def results(code, repo):
    repo.commit("Shop", SHOP)
    code("index")
    return lambda *arguments, **where: json.loads(code(*arguments, "--json", **where))["results"]


def index_processes(product):
    children = [child for backend in product.backends() for child in backend.children()]
    return [child for child in children if is_alive(child) and child.cmdline()[-1:] == ["serve"]]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_asking_before_indexing_names_the_way_out(memorax):
    assert "memorax code index" in memorax.run("code", "find", "x", status=1).stderr


def test_find_gives_the_definition_first_and_forgives_spelling(results):
    assert [each["path"] for each in results("find", "slugify")] == [
        "shop/text.py",
        "tests/test_text.py",
    ]
    for name in (
        "Cart.add_item",
        "shop.cart.Cart.add_item",
        "cart.py:add_item",
        "addItem",
        "ad_item",
    ):
        assert results("find", name)[0]["qualified_name"] == "Cart.add_item"
    assert results("find", "zzzzzz") == results("find", "") == []


def test_search_finds_code_and_docs(results):
    assert results("search", "heading for a url")[0]["path"] == "shop/text.py"
    assert results("search", "fortnight")[0]["name"] == "Refunds"


def test_callers_are_one_to_a_symbol_with_paths_from_the_root(results, repo):
    for symbol in ("shop/text.py:slugify", "text.py:2"):
        assert results("callers", symbol, cwd=repo.path / "shop") == [
            {
                "name": "add_item",
                "qualified_name": "Cart.add_item",
                "kind": "method",
                "path": "shop/cart.py",
                "line": 4,
                "call_lines": [5, 6],
                "is_guess": False,
            }
        ]
    assert [each["path"] for each in results("callees", "add_item")] == ["shop/text.py"]
    with pytest.raises(sdk.Refusal, match="2 matches") as refusal:
        results("callers", "slugify")
    assert "shop/text.py:slugify" in refusal.value.hint


def test_an_outline_shows_a_save_at_once_and_cannot_steer_the_terminal(results, code, repo):
    repo.write({"shop/text.py": 'class A:\n    def b(self, c="\x1b[2J"):\n        pass\n'})

    assert code("outline", "shop/text.py") == '1-3 class A\n  2-3 def b(self, c="\ufffd[2J")\n'


def test_lookups_can_ask_about_an_earlier_commit(results, repo):
    repo.commit("Empty the cart", {"shop/cart.py": ""})

    assert results("callers", "shop/text.py:slugify") == []
    assert len(results("callers", "shop/text.py:slugify", "--as-of", "HEAD~1")) == 1


def test_worktrees_have_an_index_each_until_it_is_removed(results, code, repo):
    other = repo.add_worktree("other")
    (other / "new.py").write_text("def elsewhere():\n    pass\n")
    code("index", cwd=other)
    assert (len(results("find", "elsewhere", cwd=other)), results("find", "elsewhere")) == (1, [])

    assert json.loads(code("index", "--remove", "--json", cwd=other)) == {"removed": True}

    with pytest.raises(sdk.Refusal, match="no code index"):
        results("find", "slugify", cwd=other)
    assert results("find", "slugify")


def test_other_projects_are_seen_only_where_rules_allow(memorax, code, repo, tmp_path):
    others = {name: Repo.create(tmp_path / name).path for name in ("open", "sealed", "off")}
    for folder in (repo.path, repo.add_worktree("twin"), *others.values()):
        code("index", cwd=folder)
    memorax.run("rules", "add", "--path", others["sealed"], "--sealed")
    memorax.run("off", cwd=others["off"])
    indexes = Indexes(home_host(memorax.home, "code"))

    seen = [root for root in indexes.allowed_from(repo.path) if root.is_relative_to(tmp_path)]

    assert (seen, indexes.allowed_from(others["sealed"])) == ([others["open"]], [])


def test_the_channel_turns_away_a_wrong_key(results, memorax):
    address = channel.published(home_host(memorax.home, "code"))

    assert Path(address.name).parent.stat().st_mode & 0o077 == 0
    with pytest.raises(AuthenticationError):
        connection.Client(address.name, authkey=b"wrong")
    assert results("find", "slugify")


def test_the_tool_builds_the_index_and_stays_small_and_thin(memorax, repo):
    repo.commit("Shop", SHOP | {"db.py": 'def connect(password="hunter2"):\n    pass\n'})

    with mcp(memorax) as agent:
        assert agent.call("code", ask="find", target="Cart") == "shop/cart.py:3  class  Cart"
        assert "add_item" in agent.call("code", ask="context", target="shop/text.py:slugify")
        assert "hunter2" not in agent.call("code", ask="context", target="connect")
        assert "needs a target" in agent.call("code", ask="callers", fails=True)
        (tool,) = [each for each in agent.request("tools/list")["tools"] if each["name"] == "code"]
        loaded = Path(f"/proc/{agent.process.pid}/maps").read_text()

    assert len(json.dumps(tool)) <= 1600
    assert not re.search("lancedb|pyarrow|numpy|tree_sitter", loaded)


@pytest.mark.slow
def test_the_index_process_comes_when_asked_and_goes_with_the_backend(fresh, repo):
    repo.commit("Shop", SHOP)
    fresh.run("add", "`slugify` keeps case")
    assert not index_processes(fresh)

    fresh.run("code", "index")
    (first,) = index_processes(fresh)
    assert first.nice() > os.nice(0) or first.nice() == 19
    first.kill()
    assert fresh.json("code", "find", "Cart")["results"]

    (second,) = index_processes(fresh)
    fresh.kill()
    eventually(lambda: not is_alive(second))
    repo.write({"shop/new.py": "def meanwhile():\n    pass\n"})
    assert fresh.json("code", "find", "meanwhile")["results"]

    (third,) = index_processes(fresh)
    fresh.run("stop")
    eventually(lambda: not is_alive(third))


@pytest.mark.slow
def test_an_idle_index_process_ends_and_a_question_or_a_memory_brings_it_back(fresh, repo):
    host = home_host(fresh.home, "code").at(repo.path)

    def let_it_idle():
        (process,) = index_processes(fresh)
        os.utime(registry.cache_of(host) / "address.json", (0, 0))
        eventually(lambda: not is_alive(process))
        assert not channel.published(host)

    repo.commit("Shop", SHOP)
    fresh.run("code", "index")
    let_it_idle()
    repo.write({"shop/new.py": "def mean_while():\n    pass\n"})
    assert fresh.json("code", "find", "mean_while")["results"]

    let_it_idle()
    fresh.add("mean_while must stay quick")
    eventually(lambda: channel.published(host))
    found = eventually(lambda: ask_briefly(host, "definitions", 30, names=["mean_while"]))
    assert found == {"mean_while": ["shop/new.py"]}


def test_a_new_backend_starts_no_process_for_an_index_that_nobody_awaits(
    memorax, repo, tmp_path, monkeypatch
):
    host, started = home_host(memorax.home, tmp_path.name), []
    monkeypatch.setattr(supervisor, "_start", started.append)
    monkeypatch.setattr(supervisor, "_QUIET_SECONDS", 1e6)
    registry.register(host, repo.path)
    (left_by_a_kill := registry.cache_of(host) / "old.awaited").touch()
    os.utime(left_by_a_kill, (0, 0))
    keeper = supervisor.Supervisor()

    assert keeper.tend(host) is None
    keeper.expect(host.at(repo.path))
    assert keeper.tend(host)
    assert not started
    with registry.awaiting(host):
        keeper.tend(host)
    assert started
    assert not list(registry.cache_of(host).glob("*.awaited"))


def test_a_windows_junction_is_not_entered(monkeypatch):
    def entry(tag):
        return SimpleNamespace(stat=lambda **_: SimpleNamespace(st_reparse_tag=tag))

    monkeypatch.setattr(source_files, "sys", SimpleNamespace(platform="win32"))

    assert [source_files._is_junction(entry(tag)) for tag in (0xA0000003, 0)] == [True, False]


@pytest.mark.slow
def test_workers_end_with_a_killed_index_process(fresh, repo):
    repo.write({f"m{number}.py": "def f():\n    g()\n" * 500 for number in range(500)})
    with fresh.spawn("code", "index") as command:
        (process,) = eventually(lambda: index_processes(fresh))
        eventually(lambda: len(process.children()) > 2)
        family = [process, *process.children()]
        command.kill()
    fresh.kill()

    eventually(lambda: not any(map(is_alive, family)))


@pytest.mark.slow
def test_doctor_names_a_failing_index_and_a_deleted_work_tree_loses_its_own(fresh, repo):
    host = home_host(fresh.home, "code")
    fresh.run("code", "index")
    repo.write({".git/index": "garbage", "a.py": ""})
    fresh.run("restart")
    fresh.run("code", "find", "x", status=1)
    assert "git cannot list" in fresh.run("doctor", status=1).stderr

    fresh.cwd = fresh.user_home
    shutil.rmtree(repo.path)
    fresh.run("restart")

    eventually(lambda: not registry.folders(host) and not index_processes(fresh))
