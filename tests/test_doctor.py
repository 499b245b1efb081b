import json
import shutil
from pathlib import Path

import pytest

from memorax.embedding.model_files import WEIGHTS, find_model
from tests.support.stores import commit_each, newest, stored


def problems(product, *args):
    return [
        each["problem"]
        for each in json.loads(product.run("doctor", "--json", *args, status=1).stdout)["findings"]
    ]


@pytest.mark.slow
def test_a_damaged_index_is_named_and_rebuilt(fresh):  # F7
    fresh.import_lines({"id": f"m{n}", "text": f"Service s{n}x owns port {n}"} for n in range(100))
    fresh.run("stop")
    for path in (fresh.root / "store/vectors.lance/data").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert problems(fresh) == [
        "the search index is damaged. It can be made again from the memories."
    ]

    done = fresh.json("doctor", "--fix")

    assert (done["ok"], done["fixed"]) == (True, ["rebuilt the table vectors"])
    assert fresh.json("status")["backend"]["state"] == "stopped"
    fresh.run("start")
    assert all(fresh.search(f"s{n}x", limit=1)[0]["id"] == f"m{n}" for n in range(100))


@pytest.mark.slow
def test_damaged_memories_are_named_and_the_rest_is_saved(fresh):
    commit_each(fresh.home, a="first", b="second")
    newest(fresh.home, "lance").write_text("garbled" * 100)
    assert "doctor --fix" in fresh.run("search", "first", status=1).stderr
    assert "the table of memories is damaged." in problems(fresh)

    assert "the old files are in" in fresh.run("doctor", "--fix").stdout

    assert fresh.json("doctor") == {"ok": True, "findings": [], "fixed": [], "notes": []}
    fresh.run("stop")
    assert stored(fresh.home) == {"a": "first"}


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["missing", "garbled"])
def test_without_a_sound_model_search_goes_on_and_doctor_says_so(fresh, tmp_path, damage):
    copy = Path(shutil.copytree(find_model(fresh.home), tmp_path / "model"))
    if damage == "missing":
        (copy / WEIGHTS).unlink()
    else:
        with (copy / WEIGHTS).open("r+b") as weights:
            weights.seek(10_000_000)  # among the numbers, so that it would still load
            weights.write(bytes(100_000))
    fresh.home.create()
    Path(fresh.home.model_pointer).write_text(str(copy))
    fresh.env["HF_HOME"] = str(tmp_path / "empty")

    wanted = fresh.json("add", "Release builds need LTO off")["id"]

    assert fresh.search("LTO")[0]["id"] == wanted
    found = problems(fresh, "--fix")
    assert "could not be downloaded" in found[0]
    assert "search runs on keywords" in found[1]


@pytest.mark.slow
def test_hooks_and_a_launcher_that_were_removed_are_put_back(fresh):
    fresh.run("setup", "--client", "claude", "--yes")
    settings = fresh.user_home / ".claude/settings.json"
    whole = settings.read_text()
    settings.write_text("{}\n")
    shutil.rmtree(fresh.home.launchers)
    assert "Claude Code is no longer connected." in problems(fresh)

    assert fresh.json("doctor", "--fix")["ok"]

    assert settings.read_text() == whole
    assert Path(fresh.home.launchers, "memorax-hook").exists()
