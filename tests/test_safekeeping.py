"""Formats, backups, repairs and the token."""

import json
import os
import shutil
import urllib.error
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lancedb
import pytest
from click.testing import CliRunner

from memorax.cli.backups import backup
from memorax.settings.config import load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store import backups, migrations, table
from memorax.store.format import FORMAT_VERSION
from memorax.store.repairs import repairs, salvage_request
from tests.support.claude_session import ClaudeSession
from tests.support.product import DIRECT
from tests.support.stores import SAMPLES, commit_each, home_of_format, newest, stored


@pytest.fixture
def home(tmp_path):
    home = Home(str(tmp_path / "home"))
    commit_each(home, a="first", b="second", c="third")
    return home


def holds(now, then):
    """Whether all that was exported then is exported now. Fields may have been added."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_each_earlier_format_opens_whole(fresh, repo, version):  # F12
    _, exported = home_of_format(version, fresh.root)
    repo.git("remote", "add", "origin", "https://example.com/acme/billing.git")

    fresh.run("start")

    assert holds(fresh.export("--all"), exported)
    assert fresh.search("how do we ship releases?")[0]["text"] == "We deploy with Helm"
    assert fresh.import_lines([{"id": "erased", "text": "This line was erased"}])["stored"] == 0
    added = fresh.add("It stores again")
    assert fresh.call("changes", after=0)["changes"][-1]["id"] == added
    kept = backups.automatic_backups(fresh.home)
    assert [zipfile.ZipFile(path).read("format") for path in kept] == [b"%d\n" % version] * (
        version < FORMAT_VERSION
    )

    assert fresh.json("forget", "t1", "--erase", "--yes")["backups"] == len(kept)
    assert backups.automatic_backups(fresh.home) == []


@pytest.mark.slow
def test_loading_an_older_backup_names_the_copy_of_what_it_replaced(fresh):
    fresh.run("add", "Only in the present home")

    done = fresh.json("load-backup", SAMPLES / "format-2.zip", "--yes")
    fresh.run("load-backup", done["replaced"], "--yes")

    assert fresh.texts() == ["Only in the present home"]


def test_a_migration_that_was_cut_short_resumes(tmp_path, monkeypatch):  # F12
    home, exported = home_of_format(1, tmp_path)
    step = migrations.STEPS[1]

    async def killed_before_the_stamp(home):
        await step(home)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setitem(migrations.STEPS, 1, killed_before_the_stamp)
        with pytest.raises(KeyboardInterrupt):
            stored(home)
    assert Path(home.format).read_text() == "1\n"

    assert {line["id"] for line in exported} <= set(stored(home))
    assert Path(home.format).read_text() == f"{FORMAT_VERSION}\n"


@pytest.mark.slow
def test_a_backup_made_during_writes_restores_all_that_came_before(fresh, tmp_path):
    fresh.run("start")
    before = fresh.add("Release builds need LTO off")
    with ThreadPoolExecutor(1) as writer:
        writing = writer.submit(lambda: [fresh.add(f"Port {n} is taken") for n in range(60)])
        made = fresh.json("backup", tmp_path)
        writing.result()
    fresh.call("forget", ids=[before], erase=True)
    later = fresh.add("Only the present store has this")
    fresh.configure("[trace]\nretention_days = 3\n")

    assert "--yes" in fresh.run("load-backup", made["path"], status=1).stderr
    done = fresh.json("load-backup", made["path"], "--yes")

    assert done["count"] == len(fresh.texts())
    assert fresh.search("release builds")[0]["id"] == before
    assert "retention_days = 3" in Path(fresh.home.config).read_text()
    assert Path(made["path"]).stat().st_mode & 0o077 == 0
    undone = Home(str(tmp_path / "undone"))
    undone.create()
    backups.stage_restore(undone, Path(done["replaced"]))
    assert later in stored(undone)


def test_a_backup_leaves_out_caches_connections_and_the_token(home, tmp_path):
    for name in (
        "extensions/x/state",
        "extensions/x/cache/a",
        "extensions/x/connection/a",
        "run/token",
    ):
        Path(home.root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(home.root, name).write_text(name)

    backups.write_backup(home, tmp_path / "b.zip")
    backups.stage_restore(home, tmp_path / "b.zip")
    stored(home)

    names = zipfile.ZipFile(tmp_path / "b.zip").namelist()
    assert sorted(n for n in names if not n.startswith("store/")) == [
        "extensions/x/state",
        "format",
    ]
    assert not Path(home.extensions, "x/connection").exists()


def test_a_restore_keeps_todays_settings_and_adds_the_backups_safeguards(home, tmp_path):
    rule = "[[projects]]\nremote = 'example.com/{}'\nsealed = true\n"
    Path(home.config).write_text("redaction.patterns = ['A-1']\n" + rule.format("then"))
    backups.write_backup(home, tmp_path / "b.zip")
    Path(home.config).write_text(rule.format("now"))

    backups.stage_restore(home, tmp_path / "b.zip")
    stored(home)

    config = load_config(home)
    assert [each.remote for each in config.projects] == ["example.com/now", "example.com/then"]
    assert config.redaction.patterns == ("A-1",)


def test_a_backup_does_not_end_a_stop(home, tmp_path):
    Path(home.stopped).touch()

    done = CliRunner().invoke(backup, [str(tmp_path / "b.zip")], obj=home)

    assert done.exit_code == 0
    assert home.is_paused()
    assert "format" in zipfile.ZipFile(tmp_path / "b.zip").namelist()


@pytest.mark.parametrize("survived", [0, 2, 9, 14, 20])
def test_a_restore_that_was_cut_short_resumes(home, tmp_path, monkeypatch, survived):
    backups.write_backup(home, tmp_path / "b.zip")
    commit_each(home, d="fourth")
    backups.stage_restore(home, tmp_path / "b.zip")
    steps = iter(range(survived))

    def failing(change):
        return lambda *args: (next(steps), change(*args))

    with monkeypatch.context() as patch:
        for name in ("unlink", "replace"):
            patch.setattr(Path, name, failing(getattr(Path, name)))
        with pytest.raises(StopIteration):
            backups.finish_restore(home)

    assert stored(home) == {"a": "first", "b": "second", "c": "third"}


def cut(path):
    path.write_bytes(path.read_bytes()[:-200])


def garble(path):
    data = path.read_bytes()
    path.write_bytes(data[:900] + bytes(300) + data[1200:])


def from_the_future(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("format", "99")
        archive.writestr("store/x", "")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(cut, "no whole"), (garble, "no whole"), (from_the_future, "has format 99")],
)
def test_a_bad_backup_is_refused_and_changes_nothing(home, tmp_path, spoil, cause):
    backups.write_backup(home, path := tmp_path / "b.zip")
    commit_each(home, d="fourth")
    spoil(path)

    with pytest.raises(MemoraxError, match=cause):
        backups.stage_restore(home, path)

    assert len(stored(home)) == 4


def test_a_backup_cannot_write_outside_the_home(home, tmp_path):
    backups.write_backup(home, path := tmp_path / "b.zip")
    with zipfile.ZipFile(path, "a") as archive:
        for name in ("store/../../../outside", "hooks/memorax-hook", str(tmp_path / "outside")):
            archive.writestr(name, "x")

    backups.stage_restore(home, path)

    assert len(stored(home)) == 3
    assert not list(tmp_path.rglob("outside")) + list(tmp_path.rglob("memorax-hook"))


def test_backends_that_never_live_for_long_still_compact(home, monkeypatch):
    monkeypatch.setattr(table, "_COMMITS_PER_COMPACTION", 10)

    for life in range(5):
        commit_each(home, **{f"{life}.{number}": "text" for number in range(4)})

    memories = lancedb.connect(home.store).open_table("memories")
    assert memories.count_rows() == 23
    assert memories.stats()["fragment_stats"]["num_fragments"] <= 10


def test_automatic_backups_expire(home):
    old, recent = backups.back_up_before(home, "one"), backups.back_up_before(home, "two")
    os.utime(old, (0, 0))

    stored(home)

    assert backups.automatic_backups(home) == [recent]


@pytest.mark.parametrize("kind", ["manifest", "lance"])
def test_an_empty_newest_file_costs_only_its_own_commit(home, kind):
    commit_each(home, b="second, edited")
    newest(home, kind).write_bytes(b"")

    commit_each(home, d="fourth")

    assert stored(home) == {"a": "first", "b": "second", "c": "third", "d": "fourth"}
    [note] = repairs(home)
    assert str(backups.automatic_backups(home)[0]) in note


def test_other_damage_is_refused_until_a_salvage_is_asked_for(home):
    oldest = min(Path(home.store).rglob("data/*.lance"), key=lambda path: path.stat().st_mtime_ns)
    oldest.write_text("garbled" * 100)

    with pytest.raises(MemoraxError, match="cannot be read"):
        stored(home)
    salvage_request(home).touch()

    assert stored(home) == {"b": "second", "c": "third"}


def test_a_store_without_a_whole_version_is_left_as_it_is(home):
    for manifest in Path(home.store).rglob("*.manifest"):
        manifest.write_bytes(b"")
    files = set(Path(home.store).rglob("*"))

    with pytest.raises(MemoraxError, match="cannot be read"):
        stored(home)

    assert set(Path(home.store).rglob("*")) == files


@pytest.mark.slow
def test_a_turn_whose_commit_a_power_cut_emptied_is_stored_from_the_inbox(fresh, tmp_path):
    fresh.run("start")
    fresh.add("An earlier memory")
    fresh.configure("not valid")  # holds the turn in the inbox
    ClaudeSession(fresh).turn("Which port?", "It is 8443.")
    shutil.copytree(fresh.home.inbox, tmp_path / "inbox")
    fresh.configure("")
    fresh.settle()
    fresh.kill()
    newest(fresh.home, "manifest").write_bytes(b"")
    shutil.copytree(tmp_path / "inbox", fresh.home.inbox, dirs_exist_ok=True)

    fresh.run("start")

    assert fresh.texts() == ["An earlier memory", "Which port?\n\nIt is 8443."]


def test_a_rotated_token_ends_the_old_one_and_nothing_else_notices(memorax):
    url = memorax.json("status")["backend"]["url"]
    old = Path(memorax.home.token).read_text()
    body = json.dumps({"cwd": str(memorax.cwd), "query": "x"}).encode()
    request = urllib.request.Request(f"{url}/v1/search", body, {"Authorization": f"Bearer {old}"})
    DIRECT.open(request).close()

    printed = memorax.run("token", "--rotate").stdout

    with pytest.raises(urllib.error.HTTPError, match="401"):
        DIRECT.open(request)
    assert Path(memorax.home.token).read_text() not in printed
    assert memorax.search("x") == []


@pytest.mark.parametrize(("setting", "steps"), [("enabled", []), ("text", ["recall"])])
def test_the_trace_or_its_text_can_be_switched_off(memorax, setting, steps):
    memorax.add("The staging queue is called heron")
    memorax.settle()
    memorax.configure(f"[trace]\n{setting} = false\n")
    session = ClaudeSession(memorax)

    assert "heron" in session.ask("what is the staging queue called?")

    events = memorax.call("trace", session=session.id)["events"]
    assert [event["step"] for event in events] == steps
    assert "staging" not in str(events)
