import subprocess
import sys
from pathlib import Path
from typing import Protocol

import pytest

from memorax import connect, sdk
from memorax.hosts.plugin_host import home_host, location_here, project_host
from tests.support.repository import Repo

ROOT = Path(__file__).parent.parent


@pytest.fixture
def memory(memorax, monkeypatch):
    monkeypatch.setenv("MEMORAX_HOME", str(memorax.root))
    return connect(memorax.cwd)


def test_a_connection_keeps_to_the_project_of_its_folder(memory, memorax, tmp_path):
    (inner := memorax.cwd / "inner").mkdir()
    added = connect(inner).add("Herons nest in the staging queue")

    assert [found.id for found in memory.search("herons")] == [added.id]
    assert connect(Repo.create(tmp_path / "other").path).search("herons") == []


def test_a_mistyped_key_or_a_bad_value_is_an_error(memory, tmp_path):
    with pytest.raises(TypeError, match="limt"):
        memory.search("herons", limt=3)
    with pytest.raises(sdk.Refusal, match="'limit' must be >= 1"):
        memory.search("herons", limit=0)
    for wrong in ({"since": "2026-01-01"}, {"limit": "3"}):
        with pytest.raises(sdk.Refusal, match="not valid"):
            memory.search("herons", **wrong)
    with pytest.raises(sdk.Refusal, match="no scope 'nope'"):
        memory.in_scope("nope").add("A ghost")
    with pytest.raises(sdk.Refusal, match="whole_scope takes no ids"):
        memory.forget("5be1c07", whole_scope=True)
    with pytest.raises(sdk.Refusal, match="is not a folder"):
        connect(tmp_path / "missing")


def test_importing_memorax_imports_nothing_else():
    code = "import sys; old = set(sys.modules); import memorax; print(*set(sys.modules) - old)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "memorax\n"


def test_call_by_name_still_serves_released_plugins(memorax):
    host = project_host(memorax.home, "toy", location_here(memorax.home, memorax.cwd))

    record = host.call("write", kind="note", text="Herons nest here", unknown=1)["record"]

    listed = home_host(memorax.home, "toy").call("list", scope=record["scope"], kinds=["note"])
    assert [memory["text"] for memory in listed["results"]] == ["Herons nest here"]
    with pytest.raises(sdk.Refusal, match="no memory"):
        host.call("show", id="missing")


def test_a_released_plugins_protocol_may_extend_the_host():
    class Mine(sdk.Host, Protocol):
        def own(self): ...

    assert Mine.search is sdk.Connection.search


def test_no_source_calls_an_operation_by_name():
    sources = [path for top in ROOT.glob("[!.]*/") for path in top.glob("**/src/**/*.py")]

    assert sources
    assert [path for path in sources if "host.call(" in path.read_text()] == []
