"""Two homes and a team store in a folder. tests/team does the same through S3."""

import contextlib
import json
import shutil

import lancedb
import pytest

from memorax import sdk
from memorax.builtin.team import plugin
from memorax.builtin.team.store import SCHEMA, TABLE
from memorax.settings.errors import MemoraxError
from tests.support.claude_session import ClaudeSession
from tests.support.product import Product, eventually
from tests.support.repository import Repo
from tests.support.team import Member, new_remote, sync


@pytest.fixture(scope="module")
def second(model, tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("teammate"))
    product.run("start")
    yield product
    product.run("stop", cwd=product.user_home)
    eventually(lambda: not product.backends())


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def homes(running, second, tmp_path):
    remote = new_remote()
    members = Member(running, tmp_path / "a", remote), Member(second, tmp_path / "b", remote)
    yield members
    for member in members:
        member.product.configure("")
        with contextlib.suppress(sdk.Refusal):
            member.team("leave")


def joined(homes, store, *names):
    for member, name in zip(homes, names, strict=True):
        member.team("join", store, "--name", name)
    return homes


@pytest.fixture
def pair(homes, store):
    return joined(homes, store, "ana", "ben")


def test_preferences_and_procedures_are_shared_only_by_id(pair):
    ana, ben = pair
    lines = [
        {"id": kind, "kind": kind, "text": f"my {kind}"} for kind in ("preference", "procedure")
    ]
    ana.team("share", "--scope")
    ana.product.import_lines([*lines, {"text": "a fact"}])
    sync(ana, ben)
    assert ben.texts() == ["a fact"]

    ana.team("share", "preference")
    sync(ana, ben)
    assert ben.texts() == ["a fact", "my preference"]
    assert "my preference" not in ClaudeSession(ben.product).context("hello")


@contextlib.contextmanager
def unreachable(store):
    away = store.rename(store.with_name("away"))
    yield
    shutil.rmtree(store, ignore_errors=True)
    away.rename(store)


def table(store):
    return lancedb.connect(store).open_table(TABLE)


def stored(store):
    return str(table(store).to_arrow().to_pylist())


def test_only_the_listed_fields_of_what_is_shared_leave(pair, store):
    ana, ben = pair
    ana.add("A private remark")
    turn = {
        "id": "turn-1",
        "user": "Why is the build slow?",
        "assistant": "First wording",
        "session": "session-77",
        "files": ["src/build.py", "/etc/outside.conf"],
        "source": {"client": "claude", "branch": "main"},
        "notes": {"shown": ["shown-88"]},
    }
    ana.call("import-records", records=[turn])
    ana.call("edit", id="turn-1", text="LTO is on")
    ana.team("share", "turn")
    sync(ana, ben)

    checkout = ana.show("turn-1")["source"]["checkout"]
    for kept in ("private remark", "First wording", "session-77", "outside", "shown-88", checkout):
        assert kept not in stored(store)
    copy = ben.show("turn-1")
    assert (copy["user"], copy["assistant"]) == ("Why is the build slow?", "LTO is on")
    assert (copy["source"]["author"], copy["files"]) == ("ana", ["src/build.py"])
    assert ana.team("status")["projects"][0]["shared"] == ["turn-1"]


def test_a_task_travels_with_its_fields_and_links_and_a_change_raises_its_version(pair, store):
    ana, ben = pair
    fact = ana.share("Invoices are rounded half up")
    inside = [
        {"relation": "explained_by", "kind": "memory", "target": fact},
        {"relation": "related_to", "kind": "symbol", "target": "money.py:to_cents"},
    ]
    outside = {"relation": "related_to", "kind": "file", "target": "/etc/outside.conf"}
    data = {"status": "todo", "tags": ["billing"]}
    ana.call("write", kind="task", id="t1", text="Fix it", data=data, link=[*inside, outside])
    ana.team("share", "t1")
    sync(ana, ben)
    assert (ben.show("t1")["data"], ben.show("t1")["notes"]["links"]) == (data, inside)
    assert "outside" not in stored(store)

    ben.call("write", id="t1", data={"status": "done"})
    sync(ben, ana)
    assert (ana.show("t1")["data"]["status"], ana.show("t1")["revision"]) == ("done", 2)

    ben.call("write", id="t1", unlink=inside[:1])
    sync(ben, ana)
    assert ana.show("t1")["notes"]["links"] == [inside[1], outside]
    assert not ana.call("write", id="t1", text="Late", expected_revision=2)["written"]


def test_what_the_owner_does_to_a_memory_arrives(pair, store):
    ana, ben = pair
    names = ("edited", "superseded", "unshared", "forgotten", "erased")
    ids = {name: ana.add(f"To be {name}") for name in names}
    ana.team("share", *ids.values())
    sync(ana, ben)
    assert len(ben.texts()) == 5

    ana.call("edit", id=ids["edited"], text="Was changed")
    ana.add("A private successor", supersedes=ids["superseded"])
    ana.team("unshare", ids["unshared"])
    ana.call("forget", ids=[ids["forgotten"]])
    ana.call("forget", ids=[ids["erased"]], erase=True)
    sync(ana, ben)

    assert (ben.texts(), ben.texts("superseded")) == (["Was changed"], ["To be superseded"])
    assert "To be unshared" in ana.texts()
    everything = stored(store) + ben.product.everything_written()
    assert not [name for name in names[2:] if f"To be {name}" in everything]

    ana.call("restore", ids=[ids["forgotten"]])
    sync(ana, ben)
    assert "To be forgotten" in ben.texts()


def test_a_teammate_cannot_touch_or_learn_of_an_own_memory_with_the_same_id(pair, store):
    ana, ben = pair
    private, both = ben.add("Tabs in makefiles"), ben.add("Deploy on Mondays")
    assert [ana.share("Tabs in makefiles"), ana.share("Deploy on Mondays")] == [private, both]
    ben.call("edit", id=private, text="Tabs, says Ben")
    sync(ana)
    ben.team("share", both)
    sync(ben)
    assert "says Ben" not in stored(store)

    ana.team("unshare", private, both)
    sync(ana, ben)

    assert ben.texts() == ["Deploy on Mondays", "Tabs, says Ben"]
    assert ben.team("status")["projects"][0]["shared"] == [both]


def test_a_teammates_memory_becomes_ones_own_when_it_is_said_again(pair):
    ana, ben = pair
    shared = [ana.share(text) for text in ("Deploy with Helm", "Pin every dependency")]
    sync(ana, ben)

    ben.add("Deploy with Helm")
    ben.call("import-records", records=[{"id": shared[1], "text": "Pin every dependency"}])
    ana.team("unshare", *shared)
    sync(ana, ben)

    assert ben.texts() == ["Deploy with Helm", "Pin every dependency"]


def test_what_follows_a_changed_remote_is_taken_back(pair, store, tmp_path):
    ana, ben = pair
    ana.share("Made in the first clone")
    remote = Repo(ana.folder).git("remote", "get-url", "origin")
    clone = Member(ana.product, tmp_path / "second clone", remote)
    clone.share("Made in the second clone")
    sync(ana, ben)

    Repo(clone.folder).git("remote", "set-url", "origin", new_remote())
    assert clone.texts() == ["Made in the second clone"]
    sync(ana, ben)

    assert ben.texts() == ana.texts() == ["Made in the first clone"]
    assert "second clone" not in stored(store)


def test_forgetting_or_tidying_a_teammates_memory_stays_on_this_machine(pair):
    ana, ben = pair
    hidden, archived = ana.share("Use pnpm"), ana.share("Lint before pushing")
    sync(ana, ben)
    ben.call("forget", ids=[hidden])
    ben.call("retire", id=archived)
    ana.call("edit", id=hidden, text="Use pnpm 9")
    sync(ben, ana, ben)

    assert ana.texts() == ["Lint before pushing", "Use pnpm 9"]
    assert (ben.texts(), ben.texts("forgotten")) == ([], ["Use pnpm 9"])
    with pytest.raises(sdk.Refusal, match="shared by ana"):
        ben.team("unshare", hidden)


@pytest.mark.slow
def test_offline_changes_merge_and_the_later_wording_wins(pair, store):
    ana, ben = pair
    contested, ended = ana.share("Port 80"), ana.share("Node 18")
    sync(ana, ben)
    with unreachable(store):
        ana.call("edit", id=contested, text="Port 81")
        ana.call("edit", id=ended, text="Node 18.2")
        with pytest.raises(sdk.Refusal, match="is not there"):
            sync(ana)
        assert ana.team("status")["waiting"] == 2
        assert "is not there" in next(plugin.memorax_check(ana.host)).problem
        ben.call("edit", id=contested, text="Port 82")
        ben.add("Node 22", supersedes=ended)
    sync(ben, ana, ben)

    for member in pair:
        assert member.show(contested)["text"] == "Port 82"
        assert member.texts("superseded") == ["Node 18.2"]
    assert [old["text"] for old in ana.show(contested)["history"]] == ["Port 80", "Port 81"]
    assert ana.show(contested)["source"]["author"] == ""
    settled = stored(store)
    sync(ana, ben)
    assert stored(store) == settled


@pytest.mark.slow
def test_a_whole_project_is_shared_until_a_rule_confines_it(pair, store):
    ana, ben = pair
    ana.add("From before")
    ana.team("unshare", ana.add("Left out"))
    ana.add("Global", everywhere=True)
    ana.team("share", "--scope")
    sync(ana)
    ana.add("From after")
    sync(ana, ben)
    ana.call("forget", ids=[ana.add("Global", everywhere=True)], erase=True)
    assert ben.texts() == ["From after", "From before"]

    ana.product.configure(f'[[projects]]\npath = "{ana.folder}"\nsealed = true\n')
    ana.add("From under the seal")
    with pytest.raises(sdk.Refusal, match="sealed"):
        ana.team("share", "--scope")
    sync(ana)
    ana.product.configure("")
    sync(ana, ben)

    assert ben.texts() == []
    assert "From" not in stored(store)


@pytest.mark.parametrize("rule", ["sealed = true", 'mode = "off"'])
def test_a_closed_project_only_gives_back_and_catches_up_once_it_opens(pair, store, rule):
    ana, ben = pair
    edited, both, withdrawn = map(ben.share, ("Use npm", "Port 80", "Taken back"))
    later, own = ben.share("Deploy on Monday"), ana.share("Her own")
    sync(ben, ana, ben)

    ana.product.configure(f'[[projects]]\npath = "{ana.folder}"\n{rule}\n')
    ana.call("edit", id=edited, text="Use pnpm")
    ana.call("edit", id=both, text="Port 8080")
    ben.call("edit", id=later, text="Deploy on Friday")
    ben.call("forget", ids=[ben.share("New and gone")])
    ben.call("add", text="Port 443", supersedes=both)
    ben.team("unshare", withdrawn)
    sync(ben, ana, ben)
    with pytest.raises(sdk.Refusal, match="nothing may leave"):
        ana.team("share", own)
    ana.team("unshare", own)
    assert ana.texts() == ["Deploy on Monday", "Her own", "Port 8080", "Use pnpm"]
    assert not any(text in stored(store) for text in ("Her own", "pnpm", "8080"))

    ana.product.configure("")
    sync(ana, ben)
    assert ana.texts() == ["Deploy on Friday", "Her own", "Use pnpm"]
    assert ben.texts() == ["Deploy on Friday", "Port 443", "Taken back", "Use pnpm"]
    assert ana.texts("superseded") == ben.texts("superseded") == ["Port 8080"]


@pytest.mark.slow
def test_one_persons_machines_stay_in_step(homes, store):
    desk, laptop = joined(homes, store, "ana", "ana")
    memory = desk.share("Staging needs the VPN")
    sync(desk, laptop)
    assert laptop.show(memory)["source"]["author"] == ""

    laptop.call("forget", ids=[memory])
    sync(laptop, desk)
    assert desk.texts("forgotten") == ["Staging needs the VPN"]
    laptop.call("restore", ids=[memory])
    sync(laptop, desk)
    assert desk.texts() == ["Staging needs the VPN"]

    laptop.team("unshare", memory)
    sync(laptop, desk)
    assert (desk.texts(), "VPN" in stored(store)) == (["Staging needs the VPN"], False)
    laptop.call("edit", id=memory, text="Changed in private")
    desk.team("share", memory)
    sync(desk, laptop)
    assert "in private" not in stored(store)


def test_bad_rows_are_reported_and_stop_no_other(pair, store):
    ana, _ = pair
    scope, good = ana.host.project.scope, {"kind": "fact", "created_at": "2026-01-01", "text": "Ok"}

    def row(key, owner="cy", **fields):
        body = json.dumps({"owner": owner, "changed_at": 1, "memory": good | fields})
        return {"key": key, "stamp": key, "replaces": "", "body": body}

    bad = [
        row(f"{scope}/json") | {"body": "{"},
        row(f"{scope}/list") | {"body": "[]"},
        row(f"{scope}/owner", owner="cy\n\x1b[2J"),
        row(f"{scope}/"),
        row(f"{scope}/blank", text=" "),
        row(f"{scope}/status", status="forgotten"),
        row(f"{scope}/date", created_at=10**30),
        row(f"{scope}/data", data=3),
    ]
    strays = [row("user/global", text="Stray"), row("general/chat", text="Stray"), row("no-slash")]
    table(store).add([*bad, *strays, row(f"{scope}/good", files=["../up", "C:\\x", "a.py"])])

    assert len(ana.team("sync")["problems"]) == len(bad)
    assert (ana.texts(), ana.show("good")["files"]) == (["Ok"], ["a.py"])
    assert not ana.host.fetch([("user", "global"), ("general", "chat")])


def test_leaving_erases_teammates_memories_and_leaves_ones_own(pair):
    ana, ben = pair
    ana.share("By Ana")
    ben.share("By Ben")
    sync(ana, ben)

    assert ben.team("leave") == {"erased": 1, "shared": 1, "unsent": 0}
    sync(ana)
    assert (ana.texts(), ben.texts()) == (["By Ana", "By Ben"], ["By Ben"])
    assert plugin.memorax_background(ben.host) is None


def test_what_cannot_be_joined_or_shared_is_refused(homes, store, tmp_path):
    ana, _ = homes
    lancedb.connect(store).create_table(
        TABLE, schema=SCHEMA.with_metadata({"memorax_team_format": "2"})
    )
    no_keys = {"HOME": str(tmp_path), "AWS_ACCESS_KEY_ID": None, "AWS_PROFILE": "none such"}
    for args, cause in [
        (["share", "--scope"], "joined no team"),
        (["join", store, "--name", "ana"], "has format 2"),
        (["join", "gs://bucket", "--name", "ana"], "no team store"),
        (["join", store, "--name", "a\nb"], "cannot be a name"),
        (["join", "s3://team", "--name", "ana", "--endpoint", "http://127.0.0.1:1"], "no AWS keys"),
    ]:
        with pytest.raises(MemoraxError, match=cause):
            ana.team(*args, env=no_keys)

    alone = Member(ana.product, tmp_path / "alone", remote=None)
    alone.team("join", tmp_path / "other", "--name", "ana")
    with pytest.raises(sdk.Refusal, match="no git remote"):
        alone.share("Nowhere to go")
