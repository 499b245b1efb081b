import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from memorax import sdk
from memorax.api.memories import WriteManyRequest
from memorax.hosts.plugin_host import location_here, project_host
from memorax_notebook.mirror import background, checks, commands, comparison, ledger, store
from tests.support.product import eventually
from tests.support.repository import Repo

ENGRAMORY = Path(__file__).parent / "samples" / "engramory"
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def link(relation, memory_id):
    return sdk.Link(relation=relation, kind=sdk.LinkKind.MEMORY, target=memory_id)


class User:
    """Runs passes in this process, under a plugin name that the backend has no pass for."""

    def __init__(self, memorax, project, folder, plugin):
        self.memorax, self.project, self.folder, self.plugin = memorax, project, folder, plugin

    @property
    def host(self):
        home = self.memorax.home
        return project_host(home, self.plugin, location_here(home, self.project))

    def invoke(self, *args):
        return CliRunner().invoke(commands.mirror, [*map(str, args), "--json"], obj=self.host)

    def start(self):
        result = self.invoke(self.folder)
        assert result.exit_code == 0, (result.exception, result.output)
        return json.loads(result.output)

    def sync(self):
        background.run_pass(self.host)

    def write(self, text, kind="note", **request):
        return self.host.write(kind=kind, text=text, **request).record.id

    def change(self, memory_id, **request):
        self.host.write(id=memory_id, **request)

    def show(self, memory_id):
        return self.host.show(memory_id)

    def links(self, memory_id):
        links = self.show(memory_id).notes.links
        return {(each.relation, each.target) for each in links}

    def memories(self, **request):
        results = self.host.list(limit=999, **request).results
        return {result.text.partition("\n")[0]: result for result in results}

    def read(self, name):
        return (self.folder / name).read_text()

    def type(self, name, text):
        (self.folder / name).write_bytes(text.encode())

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.type(name, self.read(name).replace(old, new))

    def files(self):
        paths = self.folder.rglob("*.md")
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}

    def problems(self):
        return "\n".join(finding.problem for finding in checks.findings(self.host))


@pytest.fixture
def user(memorax, repo, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(comparison, "GRACE_SECONDS", 0)
    return User(memorax, repo.path, tmp_path / "vault", tmp_path.name)


@pytest.fixture
def note(user):
    memory_id = user.write("Deploys\n\nThey go out on Fridays.")
    user.start()
    return memory_id


def test_without_a_mirror_a_pass_sets_no_timer_and_writes_nothing(user):
    assert background.run_pass(user.host) is None
    assert json.loads(user.invoke().output) == {"folder": None}
    assert not ledger.all_mirrors(user.host)


def test_notes_tasks_and_saved_facts_get_files_and_imported_lines_do_not(user, memorax):
    design = user.write('Design: "v2"?\n\nOne queue.', data={"tags": ["no", "a/b"]})
    blocker = link("blocked_by", design)
    user.write("Ship it", "task", data={"status": "todo", "due": "2027-01-05"}, link=[blocker])
    memorax.add("Release builds need LTO off")
    lines = [{"text": "A line of an import"}, {"user": "Why?", "assistant": "Because."}]
    memorax.call("import-records", records=lines)

    assert user.start() == {"folder": str(user.folder), "files": 3, "problems": []}

    names = {"design-v2.md", "ship-it.md", "release-builds-need-lto-off.md"}
    assert set(user.files()) == {"MEMORY.md", *names}
    fronts = {name: yaml.safe_load(user.read(name).split("---\n")[1]) for name in names}
    assert fronts["ship-it.md"]["blocked_by"] == ["[[design-v2]]"]
    assert fronts["design-v2.md"]["tags"] == ["no", "a/b"]
    for name, front in fronts.items():
        assert {"name", "description", "type", "created", "updated"} <= set(front)
        assert f"]({name})" in user.read("MEMORY.md")
    state = "".join(path.read_text() for path in ledger.home_of(user.host).iterdir())
    assert "queue" not in state
    assert "design" not in state.lower()


def test_a_fact_saved_outside_a_repository_gets_a_file(user, tmp_path):
    user.project = tmp_path / "plain"
    user.project.mkdir()
    user.memorax.add("Tea at four", cwd=user.project)

    assert user.start()["files"] == 1


def test_edits_to_different_parts_merge_and_the_users_formatting_stays(user):
    task = user.write("Ship it\n\nSoon.", "task", data={"status": "todo"})
    user.start()
    text = user.read("ship-it.md").replace("kind:", "# mine\ncssclasses:\n  -   wide\nkind:")
    typed = "\ufeff" + text.replace("\nSoon.", "\nOn  Monday.").replace("\n", "\r\n")
    user.type("ship-it.md", typed)
    user.change(task, data={"status": "done"})

    user.sync()

    assert user.show(task).text == "Ship it\n\nOn  Monday."
    assert user.files()["ship-it.md"] == typed.replace("status: todo", "status: done").encode()
    assert not user.problems()


def test_when_both_sides_changed_both_versions_are_kept(user, note):
    user.edit("deploys.md", "\nThey go out on Fridays", "\nMondays")
    user.change(note, text="Deploys\n\nTuesdays.")

    user.sync()
    user.sync()

    [copy] = user.folder.glob("deploys.conflict-*.md")
    assert "Mondays" in copy.read_text()
    assert "Fridays" not in user.read("deploys.md")
    assert [memory.text for memory in user.memories().values()] == ["Deploys\n\nTuesdays."]
    assert copy.name in user.problems()


def test_links_typed_by_hand_become_links_and_follow_the_memory(user, note):
    user.type("Roll back.md", "---\ndepends_on: [[deploys]]\n---\nSee [[Later|this]], `[[code]]`.")
    user.sync()
    rollback = user.memories()["Roll back"].id
    assert user.links(rollback) == {("depends_on", note)}
    assert user.problems().endswith("'Later' is a dead link.")

    later = user.write("Later")
    user.sync()
    assert user.links(rollback) == {("depends_on", note), ("related_to", later)}

    user.edit("Roll back.md", "[[Later|this]]", "nothing")
    user.change(rollback, unlink=[link("depends_on", note)])
    user.sync()
    assert user.links(rollback) == set()
    assert "depends_on" not in user.read("Roll back.md")


def test_a_rename_keeps_the_memory_and_a_copy_becomes_another(user, note):
    user.type("plain.md", "# Plain\n\nNo id here.")
    user.sync()
    before = {title: memory.id for title, memory in user.memories().items()}
    (user.folder / "plain.md").rename(user.folder / "simple.md")
    (user.folder / "deploys.md").rename(user.folder / "releases.md")
    user.sync()
    user.type("a copy.md", user.read("releases.md").replace("# Deploys", "# Hotfixes"))

    user.sync()

    after = {title: memory.id for title, memory in user.memories().items()}
    assert after.pop("Hotfixes") in user.read("a copy.md")
    assert after == before
    assert "(a%20copy.md)" in user.read("MEMORY.md")
    assert not user.problems()


def test_deleting_a_file_hides_its_memory_until_either_is_brought_back(user, note):
    text = user.read("deploys.md")
    for bring_back in (
        lambda: user.type("deploys.md", text),
        lambda: user.host.restore(note),
    ):
        (user.folder / "deploys.md").unlink()
        user.sync()
        user.sync()
        assert user.show(note).status == "forgotten"
        assert "deploys" not in user.read("MEMORY.md")

        bring_back()
        user.sync()
        assert user.show(note).status == "active"
        assert user.read("deploys.md") == text


def test_a_save_that_is_under_way_changes_nothing(user, note, monkeypatch):
    monkeypatch.setattr(comparison, "SETTLE_SECONDS", 3600)
    monkeypatch.setattr(comparison, "GRACE_SECONDS", 3600)
    text = user.read("deploys.md")
    for half in (None, "", text[:30], text[:-8]):
        (user.folder / "deploys.md").unlink() if half is None else user.type("deploys.md", half)
        user.sync()
        assert (user.show(note).status, user.show(note).revision) == ("active", 1)


@pytest.mark.parametrize("pattern", [".", "*", "*.md", "[do]*.md"])
def test_a_missing_or_emptied_folder_deletes_nothing(user, note, pattern):
    user.write("Other")
    user.sync()
    before = user.files()
    if pattern == ".":
        shutil.rmtree(user.folder)
    else:
        list(map(Path.unlink, user.folder.glob(pattern)))

    user.sync()
    user.sync()

    assert len(user.memories()) == 2
    assert "paused" in user.problems() or "vanished" in user.problems()
    assert user.start()["problems"] == []
    assert user.files() == before


def test_forgetting_removes_file_and_pointer_but_not_an_edit_until_it_is_erased(user, note):
    user.write("Other", link=[link("related_to", note)])
    user.sync()
    user.edit("deploys.md", "Fridays", "Mondays")
    user.host.forget(note)
    user.sync()
    [copy] = set(user.files()) - {"MEMORY.md", "other.md"}
    assert "Mondays" in user.read(copy)

    user.host.forget(note, erase=True)
    user.sync()

    assert set(user.files()) == {"MEMORY.md", "other.md"}
    assert b"deploys" not in b"".join(user.files().values()).lower()


def test_a_superseded_fact_leaves_the_index_for_the_archive(user, memorax):
    old = memorax.add("Port is 80")
    user.start()
    memorax.add("Port is 443", supersedes=old)

    user.sync()
    user.sync()

    assert set(user.files()) == {"MEMORY.md", "port-is-443.md", "archive/port-is-80.md"}
    assert "port-is-80" not in user.read("MEMORY.md")
    assert user.show(old).status == "superseded"


def test_forgetting_keeps_a_file_whose_front_matter_says_more_than_the_memory(user, note):
    user.edit("deploys.md", "kind: note", "kind: note\nsource: the runbook")
    user.sync()

    user.host.forget(note)
    user.sync()

    [copy] = set(user.files()) - {"MEMORY.md"}
    assert "source: the runbook" in user.read(copy)


def test_a_note_in_a_subfolder_is_archived_too(user, note, memorax):
    (user.folder / "design").mkdir()
    (user.folder / "deploys.md").rename(user.folder / "design/deploys.md")
    user.sync()

    memorax.add("We deploy any day", supersedes=note)
    user.sync()
    user.sync()

    assert "archive/design/deploys.md" in user.files()


def test_moving_a_file_into_the_archive_and_back_archives_and_restores_its_memory(user, note):
    (user.folder / "archive").mkdir()
    (user.folder / "deploys.md").rename(user.folder / "archive/deploys.md")
    user.sync()
    assert user.show(note).status == "archived"

    (user.folder / "archive/deploys.md").rename(user.folder / "deploys.md")
    user.sync()
    assert user.show(note).status == "active"


def test_secrets_stay_out_of_the_memory_and_in_the_users_file(user, note):
    user.edit("deploys.md", "\nThey", f"\n{SECRET} <private>my own words</private> They")
    typed = user.files()["deploys.md"]
    for _ in range(3):
        user.sync()
    assert user.show(note).revision == 2
    assert SECRET not in repr(user.show(note)) + user.read("MEMORY.md")
    assert user.files()["deploys.md"] == typed

    user.change(note, text="Deploys\n\nNever.")
    user.sync()
    assert typed in user.files().values()


class Killed(BaseException):
    pass


def test_a_kill_after_any_step_loses_and_doubles_nothing(user, monkeypatch):
    both, hidden = user.write("Both\n\nold"), user.write("Hidden")
    user.start()
    user.edit("both.md", "\nold", "\nby hand")
    user.change(both, text="Both\n\nby agent")
    user.type("new.md", f"{SECRET} [[both]]")
    user.type("copy.md", user.read("hidden.md").replace("# Hidden", "# Copy"))
    user.write("Fresh")
    (user.folder / "hidden.md").rename(user.folder / "moved.md")

    def fatal(step):
        def run(*args, **request):
            result = step(*args, **request)
            if isinstance(args[1], WriteManyRequest | bytes):
                raise Killed
            return result

        return run

    with monkeypatch.context() as patch:
        patch.setattr(sdk, "write_file", fatal(sdk.write_file))
        patch.setattr(sdk.Connection, "_ask", fatal(sdk.Connection._ask))
        for kills in count():
            assert kills < 20
            try:
                user.sync()
                break
            except Killed:
                continue

    assert kills >= 8
    assert user.host.list().total == 5
    assert user.memories()["Hidden"].id == hidden
    assert user.links(user.memories()["new"].id) == {("related_to", both)}
    names = ("MEMORY", "both", "new", "copy", "fresh", "moved")
    [copy] = set(user.files()) - {f"{name}.md" for name in names}
    assert "by hand" in user.read(copy)
    assert "by agent" in user.read("both.md")


def test_an_engramory_folder_imports_as_it_is(user):
    shutil.copytree(ENGRAMORY, user.folder)
    before = user.files()

    assert user.start()["problems"] == []
    user.sync()
    shutil.rmtree(ledger.home_of(user.host))  # as restoring a backup does
    user.start()

    assert user.files() == before
    lint, board = (user.memories()[title] for title in sorted(user.memories()))
    assert lint.data == {
        "description": "Before a push: run the linter, as in PR #12",
        "type": "feedback",
        "scope": "global",
    }
    assert (f"{lint.created_at:%F}", f"{board.created_at:%F}") == ("2026-03-04", "2026-01-02")
    assert user.links(lint.id) == {("related_to", board.id)}
    assert list(user.memories(status=sdk.Status.ARCHIVED)) == ["The queue that was retired"]

    user.host.forget(lint.id)
    user.sync()
    pointer = b"- [Run the linter first](lint-first.md) \xe2\x80\x94 before every push\n"
    assert user.files()["MEMORY.md"] == before["MEMORY.md"].replace(pointer, b"")


def test_what_cannot_be_read_is_named_and_left_alone(user, note, tmp_path):
    (tmp_path / "outside.md").write_text("Not for the mirror")
    (user.folder / "linked.md").symlink_to(tmp_path / "outside.md")
    leaving = ["../outside.md", str(tmp_path / "outside.md"), "file:///outside.md", "linked.md"]
    pointers = "".join(f"- [x]({each})\n" for each in [*leaving, "gone.md", "https://a.test/b.md"])
    user.type("MEMORY.md", pointers + user.read("MEMORY.md"))
    user.edit("deploys.md", "kind: note", "kind: [note")
    broken = user.files()["deploys.md"]
    user.change(note, text="Deploys\n\nNever.")

    user.sync()

    assert list(user.memories()) == ["Deploys"]
    assert user.files()["deploys.md"] == broken
    problems = user.problems()
    assert all(f"{each!r} leaves the folder" in problems for each in leaving)
    assert problems.count("dead link") == 1
    assert "deploys.md: not taken in: line 7" in problems


@pytest.mark.parametrize("by_name", [False, True])
def test_stopping_leaves_the_files_and_a_new_start_catches_up(user, note, by_name):
    user.invoke("--stop", *[user.folder] * by_name)
    user.edit("deploys.md", "\nThey go out on Fridays", "\nMondays")
    user.sync()
    assert "Fridays" in user.show(note).text

    assert user.start()["problems"] == []
    assert "Mondays" in user.show(note).text


def test_the_mirror_follows_a_project_that_gains_a_remote(user, note, repo):
    repo.git("remote", "add", "origin", f"https://example.test/acme/{note}.git")

    assert json.loads(user.invoke().output)["files"] == 1
    user.edit("deploys.md", "\nThey go out on Fridays", "\nMondays")
    user.sync()

    assert "Mondays" in user.show(note).text
    assert set(user.files()) == {"MEMORY.md", "deploys.md"}


def test_unfit_folders_are_refused(user, note, memorax, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    monkeypatch.setattr("memorax_notebook.mirror.folder.MAX_ENTRIES", 5)
    for number in range(6):
        (tmp_path / "huge" / str(number)).mkdir(parents=True)
    other = User(memorax, Repo.create(tmp_path / "other").path, None, user.plugin)
    for folder, cause in {
        user.folder: "another project's mirror",
        user.folder / "inner": "inside the mirror",
        tmp_path / "me": "home folder",
        memorax.root / "notes": "own files",
        other.project: "the project itself",
        tmp_path / "huge": "over 5 files",
    }.items():
        assert cause in str(other.invoke(folder).exception)
    assert len(ledger.all_mirrors(user.host)) == 1


def test_a_sealed_projects_files_are_not_taken_into_another(user, note, memorax, tmp_path):
    memorax.configure(f"[[projects]]\npath = {json.dumps(str(user.project))}\nsealed = true\n")
    other = User(memorax, Repo.create(tmp_path / "other").path, tmp_path / "theirs", user.plugin)
    other.start()
    shutil.copy(user.folder / "deploys.md", other.folder)

    other.sync()

    assert not other.memories()
    assert "sealed project" in other.problems()
    other.invoke("--stop")
    assert "sealed project" in str(other.invoke(user.project / ".git").exception)


@pytest.mark.slow
def test_the_backend_keeps_in_step_and_finds_edits_made_while_it_was_down(fresh, tmp_path):
    fresh.run("mirror", tmp_path / "vault")
    fresh.add("Tea at four")
    file = tmp_path / "vault" / "tea-at-four.md"
    eventually(file.exists)
    fresh.run("mirror", tmp_path / "vault")  # waits until that pass has noted the file
    fresh.kill()
    file.write_text(file.read_text().replace("\nTea at four", "\nTea at five [[milk]]"))
    os.utime(file, (0, 0))

    fresh.run("start")

    eventually(lambda: fresh.texts() == ["Tea at five [[milk]]"])
    assert "'milk' is a dead link" in fresh.run("doctor", status=1).stderr


def test_t20_a_second_folder_is_refused_while_the_first_follows(user, tmp_path):
    user.start()

    assert str(user.folder) in str(user.invoke(tmp_path / "second").exception)

    assert not (tmp_path / "second").exists()
    assert user.invoke("--stop").exit_code == user.invoke(tmp_path / "second").exit_code == 0
    assert (tmp_path / "second/MEMORY.md").exists()


def test_new_files_and_their_links_are_stored_in_batches(user, monkeypatch):
    user.folder.mkdir()
    for number in range(12):
        user.type(f"n{number}.md", f"# N{number}\n\nSee [[n{(number + 1) % 12}]].")
    sizes, ask = [], sdk.Connection._ask

    def counting(self, request):
        if isinstance(request, WriteManyRequest):
            sizes.append(len(request.writes))
        return ask(self, request)

    monkeypatch.setattr(sdk.Connection, "_ask", counting)
    monkeypatch.setattr(store, "_BATCH", 10)
    user.start()

    assert sizes == [10, 2, 10, 2]
    ids = {title.strip("# "): memory.id for title, memory in user.memories().items()}
    assert user.links(ids["N11"]) == {("related_to", ids["N0"])}


def test_a_batch_is_written_in_order_and_not_at_all_if_one_write_is_refused(user):
    old = user.write("Old")
    new = sdk.WriteRequest(id="new", kind="note", text="New")
    edit = sdk.WriteRequest(id=old, text="Edited", expected_revision=1)

    with pytest.raises(sdk.Refusal):
        user.host.write_many([new, edit, sdk.WriteRequest(id="nothing", text="x")])
    assert set(user.memories()) == {"Old"}

    outcomes = user.host.write_many([new, edit, new, edit])
    assert [each.written for each in outcomes] == [True, True, False, False]
    assert set(user.memories()) == {"New", "Edited"}


@pytest.mark.parametrize("step", ["write", "read"])
def test_on_windows_a_file_that_another_program_holds_is_tried_again(user, note, monkeypatch, step):
    owner, name = (sdk, "write_file") if step == "write" else (Path, "read_bytes")
    real, refusals = getattr(owner, name), [PermissionError(13, "in use")]

    def held(path, *more):
        if path.name == "deploys.md" and refusals:
            raise refusals.pop()
        return real(path, *more)

    if step == "write":
        user.change(note, text="Deploys\n\nThey go out on Mondays.")
    else:
        user.edit("deploys.md", "Fridays", "Mondays")
    monkeypatch.setattr("memorax_notebook.mirror.folder.IS_WINDOWS", True)
    monkeypatch.setattr(owner, name, held)
    for _ in range(1 if step == "write" else 2):
        user.sync()

    assert not refusals
    assert "Mondays" in user.read("deploys.md")
    assert "Mondays" in user.show(note).text
