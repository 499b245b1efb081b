"""Tasks, and what the core does with them."""

import pytest

from memorax import sdk
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo

TITLE = "Migrate the invoice exporter to Parquet"
QUESTION = "Do we still have to migrate the invoice exporter to Parquet?"


def export(memorax):
    return memorax.call("fetch", keys=memorax.call("catalog")["keys"])["records"]


def test_lists_filter_and_put_the_most_pressing_first(notebook):
    plain = notebook.task("Plain", "--tag", "api")
    late = notebook.task("Late", "--due", "2020/1/2", "--assignee", "Ana")
    urgent = notebook.task("Urgent", "--priority", "High", "--blocked-by", plain)
    begun = notebook.task("Begun", "--status", "in progress", "--priority", "low", "--due", "today")

    def listed(*filters):
        return notebook.ids("task", "list", *filters)

    assert listed() == [urgent, late, plain, begun]
    assert listed("--status", "ready") == [late, plain]
    assert listed("--status", "blocked") == [urgent]
    assert listed("--status", "overdue") == listed("--assignee", "ana") == [late]
    assert listed("--tag", "api") == [plain]

    notebook("task", "done", plain)
    cleared = notebook("task", "edit", late, "--due", "", "--assignee", "")

    assert (cleared["due"], cleared["assignee"]) == (None, None)
    assert listed("--status", "ready") == [urgent, late]
    assert listed("--status", "done") == listed("--status", "all")[-1:] == [plain]


def test_an_epic_shows_its_children_and_progress(notebook):
    epic, other = notebook.task("Epic"), notebook.task("Other epic")
    children = [
        notebook.task(status, "--parent", epic, "--status", status)
        for status in ("todo", "done", "cancelled")
    ]

    shown = notebook("task", "show", epic)
    assert [child["id"] for child in shown["children"]] == children
    assert "1 of 2 done" in notebook.text("task", "show", epic)
    assert epic not in notebook.ids("task", "list", "--status", "ready")

    notebook("link", children[0], other, "--as", "subtask_of")
    assert notebook("task", "show", epic)["progress"] == {"done": 1, "total": 1}
    assert notebook.ids("task", "list", "--parent", other) == children[:1]
    assert notebook("task", "edit", children[0], "--parent", other)["revision"] == 2
    assert notebook("task", "edit", children[0], "--parent", "")["parent"] is None


@pytest.mark.parametrize(
    ("option", "relation"), [("--parent", "subtask_of"), ("--blocked-by", "blocked_by")]
)
def test_a_cycle_is_refused(notebook, option, relation):
    first = notebook.task("First")
    last = notebook.task("Last", option, notebook.task("Between", option, first))

    for closing in (
        ("task", "edit", first, option, last),
        ("task", "edit", first, option, first),
        ("link", first, last, "--as", relation),
    ):
        with pytest.raises(sdk.Refusal, match="cycle"):
            notebook(*closing)

    assert notebook("task", "show", first)["revision"] == 1


@pytest.mark.parametrize(
    ("option", "value"),
    [("--due", "01/02/2026"), ("--due", "2026-02-30"), ("--status", "ready"), ("--status", "")],
)
def test_a_value_that_is_uncertain_or_unknown_is_refused(notebook, option, value):
    with pytest.raises(sdk.Refusal, match=r"certain day|status"):
        notebook.task("A", option, value)


def test_imported_tasks_with_odd_fields_and_a_cycle_can_be_read(notebook, memorax):
    def odd(name, other):
        links = [{"relation": "subtask_of", "kind": "memory", "target": other}]
        data = {"tags": 3, "status": [], "due": "soon", "priority": {}}
        return {"id": name, "kind": "task", "text": name, "data": data, "notes": {"links": links}}

    memorax.call("import-records", records=[odd("a", "b"), odd("b", "a")])
    new = notebook.task("New")
    notebook("task", "edit", new, "--parent", "a")

    assert set(notebook.ids("task", "list")) == {"a", "b", new}


def test_search_finds_a_task_by_its_status(notebook, memorax):
    verbs, things = ("Speed up", "Drop", "Fix", "Test"), ("the build", "login", "DNS", "the docs")
    titles = [f"{verb} {thing}" for verb in verbs for thing in things]
    others = [{"kind": "task", "text": title, "data": {"status": "todo"}} for title in titles]
    memorax.call("import-records", records=others)
    task = notebook.task(TITLE, "--status", "backlog")
    assert notebook.found("backlog")[0] == task

    notebook("task", "edit", task, "--status", "cancelled")

    assert notebook.found("cancelled")[0] == task
    notebook.task(TITLE)
    assert notebook.found(f"cancelled {TITLE}")[0] == task


def test_neither_recall_nor_an_answer_that_repeated_it_tells_a_done_task_as_open(notebook, memorax):
    task, session = notebook.task(TITLE), ClaudeSession(memorax)
    memorax.settle()
    assert "task · todo]" in session.ask(QUESTION)
    memorax.relay("claude", session.write_turn(QUESTION, f"Yes, still todo: {TITLE}."))
    assert len(notebook.found(TITLE)) == 2

    notebook("task", "done", task)
    memorax.settle()

    told = memorax.call("recall", prompt=QUESTION)["context"]
    assert "task · done]" in told
    assert "todo" not in told


def test_a_later_export_updates_a_task_and_an_earlier_one_does_not(notebook, memorax, tmp_path):
    copy = Repo.create(tmp_path / "copy").path
    blocker, epic = notebook.task("Blocker"), notebook.task("Epic")
    task = notebook.task(TITLE, "--tag", "a", "--blocked-by", blocker, "--file", "README.md")
    notebook("task", "edit", task, "--body", "First wording")
    earlier = export(memorax)
    memorax.call("import-records", copy, records=earlier)
    assert notebook("task", "show", task, cwd=copy) == notebook("task", "show", task)

    notebook("task", "edit", task, "--status", "done", "--parent", epic, "--body", "Second")
    notebook("link", task, "README.md", "--remove")
    for records in (export(memorax), earlier):
        memorax.call("import-records", copy, records=records)
        assert notebook("task", "show", task, cwd=copy) == notebook("task", "show", task)
        assert notebook.ids("related", "README.md", cwd=copy) == []

    memorax.call("resolve", keep=epic, other=task)
    memorax.call("import-records", copy, records=export(memorax))
    assert task not in notebook.ids("task", "list", "--status", "all", cwd=copy)


def test_tasks_are_neither_filler_nor_duplicates_nor_in_conflict(notebook, memorax):
    for text in ("Continue", "Write the tests", "Write the tests"):
        memorax.call("write", kind="task", text=text, agent={"session": "s1"})
    memorax.add("Write the tests")
    memorax.settle()

    assert memorax.call("tidy") == {"duplicates": [], "filler": []}
    assert memorax.call("conflicts") == {"conflicts": []}
    assert len(notebook.ids("task", "list")) == 3
