"""An index against its files and its storage, in this process."""

import os
import shutil

import lancedb
import pytest

from memorax import sdk
from memorax.hosts.plugin_host import _HomeHost, home_host
from memorax.settings.home import Home
from memorax_code.indexer import source_files, storage
from memorax_code.indexer.index import Index
from memorax_code.service import registry
from tests.support.product import eventually
from tests.support.repository import Repo

pytestmark = pytest.mark.filterwarnings("ignore:optimize.cleanup_older_than")


def function(name):
    return f"def {name}():\n    pass\n"


@pytest.fixture
def host(tmp_path):
    return home_host(Home(str(tmp_path / "home")), "code")


@pytest.fixture
def opened(host, repo, tmp_path):
    """Opens the index again, as a new process would."""
    indexes = []

    def open_index():
        (tmp_path / "index").mkdir(exist_ok=True)
        indexes.append(Index(host, repo.path, tmp_path / "index", lambda: None))
        return indexes[-1]

    yield open_index
    for index in indexes:
        index.close()


def functions(index):
    index.refresh()
    return {s.name: s.path for s in index.workspace.graph.symbols() if s.kind == "function"}


def test_saves_renames_deleted_folders_and_branches_show_at_once(repo, opened):
    repo.commit("One", {"a.py": function("one"), "old/b.py": function("two")})
    index = opened()
    assert functions(index) == {"one": "a.py", "two": "old/b.py"}

    repo.git("switch", "-c", "other")
    repo.write({"a.py": function("uno")})
    (repo.path / "old").rename(repo.path / "new")
    (repo.path / "empty/deep").mkdir(parents=True)
    assert functions(index) == {"uno": "a.py", "two": "new/b.py"}

    repo.write({"empty/deep/c.py": function("three")})
    shutil.rmtree(repo.path / "new")
    assert functions(index) == {"uno": "a.py", "three": "empty/deep/c.py"}

    repo.commit("Other")
    repo.git("switch", "main")
    assert functions(index) == {"one": "a.py", "two": "old/b.py"}


@pytest.mark.parametrize("is_repository", [True, False])
def test_what_is_ignored_stays_out_also_when_it_comes_later(repo, opened, is_repository):
    if not is_repository:
        shutil.rmtree(repo.path / ".git")
    repo.write({".gitignore": "out/\n*_gen.py\n!\n", "src/.gitignore": "!kept_gen.py\n/local.py\n"})
    index = opened()
    index.refresh()
    paths = [
        "out/a.py",
        "b_gen.py",
        "src/kept_gen.py",
        "src/local.py",
        "node_modules/c.py",
        ":d.py",
    ]
    repo.write({path: function(f"f{number}") for number, path in enumerate(paths)})
    assert set(functions(index).values()) == {"src/kept_gen.py", ":d.py"}

    repo.write({".git/info/exclude" if is_repository else ".gitignore": "out/\nb_gen.py\n*d.py\n"})
    assert set(functions(index).values()) == {"src/kept_gen.py"}


def test_a_tracked_file_in_an_ignored_folder_is_indexed(repo, opened):
    repo.commit("Track", {"lib/a.py": function("tracked")})
    repo.write({".gitignore": "lib/\n", "lib/b.py": function("ignored")})

    assert functions(opened()) == {"tracked": "lib/a.py"}


def test_bad_files_are_reported_and_stop_nothing(repo, opened):
    repo.write({"broken.py": function("fine") + "def (:\n", "app.js": "var a=1;" * 999})
    repo.write({"huge.py": "x = 1\n" * 400_000, "blob.c": "\0\1"})
    (repo.path / "latin.py").write_bytes(b"# caf\xe9\n" + function("latin").encode())
    (repo.path / os.fsdecode(b"caf\xe9.py")).write_text(function("nameless"))
    (repo.path / "loop").symlink_to(repo.path)
    (repo.path / "self.py").symlink_to("self.py")
    os.mkfifo(repo.path / "pipe.py")
    Repo.create(repo.path / "nested").commit("Own", {"n.py": function("nested")})
    index = opened()

    assert functions(index) == {"fine": "broken.py", "latin": "latin.py"}
    index.save()
    assert "broken.py" in index.report()["syntax_errors"]
    assert {each["path"]: each["reason"] for each in index.report()["skipped"]} == {
        "app.js": "minified",
        "blob.c": "binary or UTF-16",
        "caf?.py": "its name is not UTF-8",
        "huge.py": "over 2 MiB",
        "nested/": "another repository",
        "pipe.py": "not a file",
        "self.py": "a link",
    }


def test_a_home_folder_and_too_many_files_are_refused(host, repo, opened, monkeypatch):
    monkeypatch.setenv("HOME", str(repo.path))
    monkeypatch.setattr(source_files, "MAX_FILES", 1)
    repo.write({"a.py": "", "b.py": ""})

    for folder in (repo.path, repo.path.parent):
        with pytest.raises(sdk.Refusal, match="home or root"):
            registry.register(host, folder)
    with pytest.raises(sdk.Refusal, match="over 1 source files"):
        opened().refresh()


def test_a_restart_parses_only_what_changed_meanwhile(repo, opened):
    repo.write({f"{name}.py": function(name) for name in ("a", "b", "c")})
    repo.write({"uses.py": "HANDLERS = [a]\n"})
    first = opened()
    first.refresh()
    first.save()
    repo.write({"b.py": function("changed")})
    (repo.path / "c.py").unlink()

    second = opened()

    assert second.refresh() == 1
    assert functions(second) == {"a": "a.py", "changed": "b.py"}
    graph = second.workspace.graph
    assert [graph.is_mentioned(*graph.named(name)) for name in ("a", "changed")] == [True, False]


@pytest.mark.parametrize("harm", ["data/*", "_versions/*", "version"])
def test_a_damaged_or_outdated_index_is_rebuilt(repo, opened, tmp_path, monkeypatch, harm):
    repo.write({"a.py": function("one")})
    first = opened()
    files = first.refresh()
    first.save()
    if harm == "version":
        monkeypatch.setattr(storage, "VERSION", -1)
    for file in tmp_path.glob(f"index/*.lance/{harm}"):
        file.write_bytes(b"garbage")

    second = opened()

    assert second.refresh() == files
    second.save()
    assert opened().refresh() == 0
    assert len(list(tmp_path.glob("index/files-*"))) == 1


def test_saves_do_not_pile_up(repo, opened, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_COMMITS_PER_COMPACTION", 4)
    index = opened()
    for number in range(12):
        repo.write({"a.py": function(f"f{number}")})
        index.refresh()
        index.save()

    assert len(list(tmp_path.glob("index/files-*/data/*"))) <= 2


def test_no_secret_of_the_source_is_stored(repo, opened, tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    source = f'def connect(password="hunter2"):\n    """Use {token}."""\nKEY = "{token}"\n'
    repo.write({"a.py": source, "a.md": f"# Use {token}\n"})
    index = opened()
    index.refresh()
    index.save()

    database = lancedb.connect(tmp_path / "index")
    stored = str(
        [database.open_table(n).to_arrow().to_pylist() for n in database.list_tables().tables]
    )
    assert "connect" in stored
    assert "hunter2" not in stored
    assert token not in stored


def test_only_changed_symbols_are_embedded_again(model, repo, opened, monkeypatch):
    embedded, embed = [], _HomeHost.embed
    monkeypatch.setattr(
        _HomeHost, "embed", lambda host, texts: embedded.extend(texts) or embed(host, texts)
    )
    for source in (
        function("purchase_automobile") + function("one"),
        "\n" + function("purchase_automobile") + function("two"),
    ):
        embedded.clear()
        repo.write({"a.py": source})
        index = opened()
        index.refresh()
        while index.prepare_search():
            pass
        index.save()

    assert embedded == ["two: def two(): pass"]
    assert index.search("buy a car", 1)["results"][0]["name"] == "purchase_automobile"


def test_a_change_is_noticed_without_a_question(repo, opened):
    repo.write({"src/a.py": ""})
    index = opened()
    index.refresh()

    def is_noticed():
        noticed = index.is_suspect
        repo.write({"src/a.py": function("one")})
        return noticed

    eventually(is_noticed)


def test_a_half_typed_file_still_defines_what_it_did(repo, opened):
    repo.write({"a.py": function("one") + function("two")})
    index = opened()
    index.refresh()
    repo.write({"a.py": "df one(:\n"})
    index.refresh()

    assert index.definitions(["one", "two"]) == {"one": ["a.py"], "two": []}
