import random
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from memorax.builtin.team import commands, membership, store
from memorax.builtin.team.rows import Cells
from tests.support.product import eventually
from tests.support.team import sync


def opened(member):
    joined = membership.read(member.host)
    return store.Store.open(joined, membership.read_keys(member.host, joined))


def keys_in(member):
    return sorted(opened(member)._table.to_arrow()["key"].to_pylist())


def test_joining_checks_access_and_keeps_a_profiles_keys_private(server, address, homes):
    ana, _ = homes
    product = ana.product
    joining = ("team", "join", address, "--name", "ana", "--endpoint", server.endpoint)
    wrong = server.keys | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    assert "refused the keys" in product.run(*joining, env=wrong, status=1).stderr
    assert product.json("team", "status") == {"store": None}

    (product.user_home / ".aws").mkdir()
    lines = [f"{name.lower()} = {value}" for name, value in server.keys.items()]
    (product.user_home / ".aws" / "credentials").write_text("\n".join(["[work]", *lines]))
    product.run(*joining, env={"AWS_PROFILE": "work"})

    secret = server.keys["AWS_SECRET_ACCESS_KEY"].encode()
    [holder] = [path for path in product.files() if secret in path.read_bytes()]
    assert (holder.parent.name, stat.S_IMODE(holder.stat().st_mode)) == ("connection", 0o600)

    # A hook may start the backend from a shell that is set up for another account.
    other = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b", "AWS_SESSION_TOKEN": "c"}
    product.run("restart", env=other | {"AWS_ENDPOINT_URL_S3": f"{server.endpoint}/elsewhere"})
    ana.share("Reaches the store")
    assert product.json("team", "sync")["error"] is None
    assert len(keys_in(ana)) == 1
    product.run("restart")


@pytest.mark.filterwarnings("ignore:optimize")
def test_memories_arrive_unasked_and_erasure_leaves_no_text(pair, monkeypatch):
    ana, ben = pair
    ana.share("Keep the changelog short")
    memory = ana.share("The staging database is called heron")
    eventually(lambda: len(ben.texts()) == 2, seconds=120)
    assert "shared by ana" in ben.product.run("search", "staging database").stdout

    ana.product.call("forget", ids=[memory], erase=True)
    sync(ana, ben)
    assert "heron" not in ben.product.everything_written()
    assert opened(ana)._table.stats()["num_deleted_rows"] == 0

    def versions_with_text():
        table, found = opened(ana)._table, 0
        for version in table.list_versions():
            table.checkout(version["version"])
            found += "heron" in str(table.to_arrow().to_pylist())
        return found

    assert versions_with_text()
    monkeypatch.setattr(store, "KEEP_VERSIONS", timedelta(0))
    opened(ana).compact()
    assert not versions_with_text()


def test_two_homes_write_at_once(pair):
    def work(member, name):
        for number in range(30):
            member.add(f"Note {number} by {name}")
            member.add(f"Known to both {number}")
            time.sleep(0.2)  # spreads the writes over many passes

    for member in pair:
        member.team("share", "--scope")
    with ThreadPoolExecutor() as pool:
        list(pool.map(work, pair, ("ana", "ben")))
    sync(*pair, *pair)

    ana, ben = pair
    assert ana.texts() == ben.texts()
    assert len(ana.texts()) == len(keys_in(ana)) == 90


def test_of_two_racing_writes_to_a_row_exactly_one_lands(pair):
    for replaces in ("", "first"):
        stores = [opened(member) for member in pair]
        stamp = "second" if replaces else "first"
        assert stamp in stores[0].write([Cells("other/id", stamp, replaces, "{}")])
        assert stores[1].write([Cells("other/id", "late", replaces, "{}")]) == {stamp}
    assert keys_in(pair[0]) == ["other/id"]


def test_a_killed_backend_loses_and_doubles_nothing(pair):
    ana, ben = pair
    chance, expected = random.Random(7), []
    ana.team("share", "--scope")
    for number in range(6):
        draft, doomed = ana.add(f"Draft {number}"), ana.add(f"Doomed {number}")
        sync(ana)
        ana.call("edit", id=draft, text=f"Final {number}")
        ana.call("forget", ids=[doomed])
        ana.add(f"New {number}")
        expected += [f"Final {number}", f"New {number}"]
        if victim_is_reader := number % 3 == 2:
            sync(ana)
            commands._request_pass(ben.host)
        time.sleep(chance.uniform(0, 0.5))
        victim = (ben if victim_is_reader else ana).product
        victim.kill()
        victim.run("start")
    sync(ana, ben)

    assert ana.texts() == ben.texts() == sorted(expected)
    assert len(keys_in(ana)) == 18


@pytest.mark.parametrize("outage", ["down", "frozen"])
def test_an_outage_holds_up_nothing_and_work_catches_up(pair, server, outage):
    ana, ben = pair
    withdrawn = ana.share("Taken back while offline")
    sync(ana, ben)
    server.kill() if outage == "down" else server.process.send_signal(signal.SIGSTOP)
    try:
        ana.share("Written while offline")
        ana.team("unshare", withdrawn)
        assert ana.product.json("team", "status")["waiting"] == 2
        assert ana.product.search("written while offline")
        ana.product.run("stop")
        assert "does not answer" in ana.product.run("team", "sync", status=1).stderr
    finally:
        server.start() if outage == "down" else server.process.send_signal(signal.SIGCONT)

    eventually(lambda: ben.texts() == ["Written while offline"], seconds=180)
