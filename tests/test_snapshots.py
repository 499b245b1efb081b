"""A backend starts from snapshots, and they never make it wrong."""

import asyncio
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memorax.lifecycle.control import end_backend
from memorax.recall.indexes import Indexes
from memorax.recall.memory_vectors import RECIPE
from memorax.recall.snapshot_writer import SnapshotWriter
from memorax.settings.home import Home
from memorax.store.memory import Memory
from memorax.store.startup import open_store
from memorax.store.vectors import VectorStore
from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually
from tests.test_hook import FACT, QUESTION


class Store:
    """The backend's store in this process, without the model."""

    async def open(self, home):
        home.create()
        self.vectors = VectorStore(home.store, RECIPE)
        self.library, missing = await open_store(home, self.vectors)
        self.indexes = Indexes(self.library, self.vectors, None, missing)
        self.write = SnapshotWriter(self.library, self.indexes, self.vectors).write
        return self

    async def put(self, scope, **texts):
        async with self.library.change(scope) as changed:
            for key, text in texts.items():
                now = datetime.now(UTC)
                changed[key] = Memory(scope=scope, id=key, kind="fact", text=text, created_at=now)

    async def holding(self, scope, word):
        index = await self.indexes.of(scope)
        rows = index.words.posting(word)[0].tolist()
        return sorted(index.memories[row].id for row in rows if index.listed[row])


def test_a_start_needs_no_table_unless_one_has_changed_since_the_snapshots(tmp_path):
    async def run(home):
        first = await Store().open(home)
        await first.put("a", one="heron", two="heron")
        await first.write()
        await first.put("a", two="plover", three="heron")
        await first.put("user", four="heron")
        await first.write()

        second = await Store().open(home)
        assert await second.holding("a", "heron") == ["four", "one", "three"]
        assert second.library.active == {"a": 3, "user": 1}
        assert not any(each.table.is_open for each in (second.library, second.vectors))
        await second.put("a", one="plover")  # and it is killed

        third = await Store().open(home)
        assert await third.holding("a", "plover") == ["one", "two"]

    asyncio.run(run(Home(str(tmp_path))))


@pytest.mark.parametrize("name", ["*.base", "*.tail", "summary"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:20] + data[:19:-1]])
def test_a_damaged_snapshot_is_passed_over(tmp_path, name, damage):
    async def run(home):
        first = await Store().open(home)
        await first.put("a", one="heron")
        await first.write()
        await asyncio.sleep(0.02)  # the clock of files is coarse
        (path,) = Path(home.snapshots).glob(name)  # noqa: ASYNC240
        path.write_bytes(damage(path.read_bytes()))

        assert await (await Store().open(home)).holding("a", "heron") == ["one"]

    asyncio.run(run(Home(str(tmp_path))))


def test_a_scope_that_was_unloaded_comes_back_whole_to_all_who_hold_it(tmp_path):
    async def run(home):
        store = await Store().open(home)
        await store.put("a", one="heron")
        held = await store.library.shelf("a")
        await store.write()
        await store.put("a", two="heron")
        await store.put("b", one="heron")
        await store.put("c", one="heron")

        store.indexes.unload(but_for=1)
        store.library.unload(but_for=1)
        assert list(store.indexes.open) == ["c"]
        await store.put("a", three="heron")

        assert await store.holding("a", "heron") == sorted(held) == ["one", "three", "two"]
        assert await store.holding("b", "heron") == ["one"]

    asyncio.run(run(Home(str(tmp_path))))


def snapshots_hold(product, word):
    try:
        files = list(Path(product.home.snapshots).glob("[!.]*"))
        return any(word.encode() in path.read_bytes() for path in files)
    except FileNotFoundError:
        return False


@pytest.mark.slow
def test_results_are_the_same_from_a_snapshot_and_erasure_reaches_it(fresh):
    erased = fresh.json("add", "The zebrafinch lives in the attic")["id"]
    fresh.add(FACT)
    session = ClaudeSession(fresh)
    for number in range(3):
        session.turn(f"why is queue {number} slow?", f"Because of lock {number}.")
    queries = ("slow queue lock", "the attic", QUESTION)
    before = [fresh.search(query, explain=True) for query in queries]
    eventually(lambda: snapshots_hold(fresh, "lock 2"))
    end_backend(fresh.home)

    fresh.run("start")
    assert [fresh.search(query, explain=True) for query in queries] == before
    assert snapshots_hold(fresh, "zebrafinch")
    fresh.run("forget", erased, "--erase", "--yes")
    assert not snapshots_hold(fresh, "zebrafinch")
    eventually(lambda: snapshots_hold(fresh, "lock 2"))
    end_backend(fresh.home)

    assert "zebrafinch" not in fresh.everything_written()
    assert FACT in json.dumps(ClaudeSession(fresh).fire("UserPromptSubmit", prompt=QUESTION))
