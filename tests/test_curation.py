import json
import uuid
from datetime import UTC, datetime

import pytest

from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo

OLD, NEW = "The staging queue is called heron", "The staging queue is called egret"
QUESTION = "what is the staging queue called?"


def ids(memorax, query=QUESTION, **request):
    return [result["id"] for result in memorax.search(query, **request)]


def told(memorax, prompt=QUESTION, cwd=None):
    memorax.settle()
    return memorax.call("recall", cwd, prompt=prompt, session=uuid.uuid4().hex)["context"]


def now():
    return datetime.now(UTC).isoformat()


def test_f16_the_newer_of_two_alike_comes_first_and_a_replaced_one_is_not_recalled(memorax):
    memorax.import_lines(
        [
            {
                "id": "june",
                "created_at": "2026-06-10",
                "text": "we dropped Ansible and deploy with Helm",
            },
            {"id": "january", "created_at": "2026-01-10", "text": "we deploy with Ansible"},
        ]
    )
    assert ids(memorax, "how do we deploy?") == ["june", "january"]
    context = told(memorax, "how do we deploy?")
    assert context.index("2026-06-10") < context.index("2026-01-10")

    memorax.run("conflicts", "resolve", "june", "january")

    assert "2026-01-10" not in told(memorax, "how do we deploy?")


@pytest.mark.parametrize(
    "newer", ["We deploy with Helm charts", "We moved from Ansible and now deploy by Argo CD"]
)
def test_the_newer_answer_comes_first_however_it_is_worded(memorax, newer):
    old, new = memorax.add("We deploy with Ansible playbooks"), memorax.add(newer)

    assert ids(memorax, "how do we deploy?") == [new, old]
    assert newer in told(memorax, "how do we deploy?").split("\n\n")[1]


def test_a_changed_figure_is_recalled_at_its_newer_value(memorax):
    memorax.import_lines(
        [
            {"created_at": "2026-01-10", "text": "The request timeout is 30 seconds"},
            {
                "created_at": "2026-06-10",
                "text": "The request timeout is now 60 seconds in all services",
            },
        ]
    )

    assert "60 seconds" in told(memorax, "what is the request timeout?").split("\n\n")[1]


def test_superseding_keeps_the_past_searchable(memorax):
    before, old, between = now(), memorax.add(OLD), now()
    new = memorax.json("add", NEW, "--supersedes", old)["id"]

    assert ids(memorax) == [new]
    assert "heron" not in told(memorax)
    assert ids(memorax, as_of=before) == []
    assert [r["id"] for r in memorax.json("search", QUESTION, "--as-of", between)["results"]] == [
        old
    ]
    assert memorax.json("why", new)["replaces"] == [old]
    again = memorax.add(OLD, supersedes=new)
    assert ids(memorax) == [again]
    assert ids(memorax, as_of=between) == [old]


def test_an_edit_keeps_the_history_and_outlasts_an_import(memorax):
    session = ClaudeSession(memorax)
    session.turn(QUESTION, OLD)
    [turn], between = ids(memorax), now()

    memorax.run("edit", turn, NEW)
    memorax.run("import", "--client", "claude", session.transcript)

    assert memorax.texts() == [f"{QUESTION}\n\n{NEW}"]
    assert [result["text"] for result in memorax.search("heron", as_of=between)] == [
        f"{QUESTION}\n\n{OLD}"
    ]
    assert "heron" in memorax.run("why", turn).stdout


def answered_after_recall(memorax, answer):
    memorax.settle()
    session = ClaudeSession(memorax)
    assert "heron" in session.ask(QUESTION)
    memorax.relay("claude", session.write_turn(QUESTION, answer))
    memorax.settle()
    return memorax.call("list")["results"][0]["id"]


@pytest.mark.parametrize(
    "change",
    [
        ["add", NEW, "--supersedes", "ID"],
        ["edit", "ID", NEW],
        ["forget", "ID"],
        ["feedback", "ID", "wrong"],
    ],
    ids=lambda change: change[0],
)
def test_an_echo_gains_no_rank_and_is_withheld_with_its_source(memorax, change):
    source = memorax.add(OLD)
    echo = answered_after_recall(memorax, "According to earlier notes, it is called heron.")
    assert ids(memorax) == [source, echo]
    assert memorax.json("why", source)["echoed_by"] == [echo]

    memorax.run(*(source if word == "ID" else word for word in change))

    assert echo not in ids(memorax)
    assert "heron" not in told(memorax)


def test_an_answer_with_news_is_no_echo_but_records_what_it_was_shown(memorax):
    source = memorax.add(OLD)
    turn = answered_after_recall(
        memorax, "It was heron, but the Terraform module renamed it to egret."
    )

    memorax.run("forget", source)

    assert ids(memorax) == [turn]
    assert memorax.json("why", source)["shown_to"] == [turn]


def test_a_correction_by_the_user_is_no_echo(memorax):
    source = memorax.add(OLD)
    memorax.settle()
    session = ClaudeSession(memorax)
    assert "heron" in session.ask("The staging queue is called falcon now")
    session.turn("The staging queue is called falcon now", "Noted: falcon, formerly heron.")
    memorax.settle()

    memorax.run("feedback", source, "wrong")

    assert "falcon" in told(memorax)


@pytest.mark.slow
def test_an_import_carries_later_changes_over(memorax, tmp_path):
    other, old = Repo.create(tmp_path / "other").path, memorax.add(OLD)
    memorax.import_lines(memorax.export(), cwd=other)
    memorax.add(NEW, supersedes=old)

    memorax.import_lines(memorax.export(), cwd=other)
    for text in ("30 s", "60 s", "30 s"):
        memorax.import_lines([{"id": "timeout", "text": text}], cwd=other)

    assert memorax.texts(other) == [NEW, "30 s"]


def test_adding_something_close_names_it_and_conflicts_lists_the_pair(memorax):
    old = memorax.add(OLD)
    assert memorax.call("add", text="Invoices are numbered per organisation")["similar"] == []

    added = memorax.json("add", NEW)

    assert [memory["id"] for memory in added["similar"]] == [old]
    assert OLD in memorax.texts()
    assert [[m["id"] for m in pair] for pair in memorax.json("conflicts")["conflicts"]] == [
        [old, added["id"]]
    ]
    memorax.run("conflicts", "resolve", old, added["id"], "--keep-both")
    assert memorax.run("conflicts").stdout == "No conflicts.\n"


def test_tidy_folds_duplicates_and_archives_filler_reversibly(memorax):
    turns = [
        ("fix the upload timeout", "Raised the proxy limit."),
        ("nope", "Looking again."),
        ("thanks", "Welcome."),
    ]
    memorax.import_lines(
        [
            *({"id": u, "session": "s", "user": u, "assistant": a} for u, a in turns),
            {"id": "first", "text": OLD},
            {"id": "second", "text": f"{OLD.upper()}."},
            {"id": "other", "text": NEW},
        ]
    )
    everything = memorax.texts()

    assert memorax.json("tidy", "--dry-run") == {"duplicates": ["first"], "filler": ["thanks"]}
    assert memorax.texts() == everything
    memorax.run("tidy")
    assert len(memorax.texts()) == 4
    assert memorax.json("why", "second")["replaces"] == ["first"]
    memorax.run("tidy", "--undo")
    assert memorax.texts() == everything


def test_pins_and_feedback_move_a_rank_and_being_recalled_does_not(memorax):
    old, new = memorax.add(OLD), memorax.add(NEW)
    before = memorax.search(QUESTION)
    assert all(told(memorax) for _ in range(5))
    assert memorax.search(QUESTION) == before
    assert ids(memorax) == [new, old]

    for change, order in [
        (["pin", old], [old, new]),
        (["pin", old, "--undo"], [new, old]),
        (["feedback", old, "useful"], [old, new]),
        (["feedback", old, "wrong"], [new, old]),
    ]:
        memorax.run(*change)
        assert ids(memorax) == order
    assert "heron" not in told(memorax, "is the staging queue called heron?")


def test_the_explained_shares_add_up_to_the_score(memorax):
    memorax.add(OLD)
    memorax.run("pin", memorax.add(NEW))
    memorax.settle()

    results = memorax.json("search", QUESTION, "--explain")["results"]

    assert {"words", "meaning", "pinned"} <= set(results[0]["signals"])
    assert all(sum(r["signals"].values()) == pytest.approx(r["score"], abs=0.01) for r in results)


def test_why_tells_which_prompts_were_given_a_memory(memorax):
    memory = memorax.add(OLD)
    memorax.settle()
    ClaudeSession(memorax).ask(QUESTION)

    assert f"in claude for  {QUESTION}" in memorax.run("why", memory).stdout


def test_filters(memorax):
    line = {"text": "about the walrus", "created_at": "2026-01-10T12:00"}
    memorax.import_lines(
        [
            {**line, "id": "kind", "kind": "commit"},
            {**line, "id": "client", "source": {"client": "codex"}},
            {**line, "id": "file", "files": ["src/a.py"]},
            {**line, "id": "session", "session": "s"},
            {**line, "id": "since", "created_at": "2026-03-01"},
            {**line, "id": "until", "created_at": "2026-01-05T18:00"},
        ]
    )
    filters = {"kind": "commit", "client": "codex", "file": "src", "session": "s"}

    for name, value in (filters | {"since": "2026-03-01", "until": "5 Jan 2026"}).items():
        found = memorax.json("search", "walrus", f"--{name}", value)["results"]
        assert [result["id"] for result in found] == [name]


@pytest.mark.parametrize("budget", [30, 200])
def test_a_budget_cuts_texts_around_what_was_asked(memorax, budget):
    memorax.import_lines(
        {"text": f"{'Nothing new here. ' * 200}The walrus is number {n}."} for n in range(9)
    )

    texts = [result["text"] for result in memorax.search("walrus", budget=budget)]

    assert 0 < sum(map(len, texts)) <= 4 * budget
    assert all("walrus" in text for text in texts)


@pytest.mark.slow
def test_the_user_scope_is_read_everywhere_and_other_projects_only_on_request(fresh, tmp_path):
    other, sealed = (Repo.create(tmp_path / name).path for name in ("other", "sealed"))
    fresh.run("rules", "add", "--path", sealed, "--sealed")
    local = fresh.json("add", OLD)["id"]
    secret = fresh.add("The staging queue is called osprey", sealed)
    assert told(fresh, cwd=other) == ""

    fresh.run("add", "Write commit subjects in the imperative", "--global")

    assert "imperative" in told(fresh, "how should commit subjects be written?", other)
    assert local not in ids(fresh, cwd=other)
    shared = fresh.json("list", "--global")["results"][0]["id"]
    assert "--global" in fresh.run("add", "Not here", "--supersedes", shared, status=1).stderr
    everywhere = ids(fresh, cwd=other, all_scopes=True)
    assert (everywhere[0], secret in everywhere) == (local, False)
    for leak in (
        ["add", "x", "--global"],
        ["move", secret, "--global"],
        ["move", secret, "--to", other],
    ):
        assert "sealed" in fresh.run(*leak, cwd=sealed, status=1).stderr


def test_a_moved_turn_does_not_come_back_with_an_import(memorax, tmp_path):
    other, session = Repo.create(tmp_path / "other").path, ClaudeSession(memorax)
    session.turn(QUESTION, OLD)

    memorax.run("move", *ids(memorax), "--to", other)
    memorax.run("import", "--client", "claude", session.transcript)

    assert memorax.texts() == []
    assert "heron" in told(memorax, cwd=other)


def test_f23_status_history_and_notes_survive_export_and_import(memorax, repo, tmp_path):
    repo.commit("Add queue", {"queue.py": "STAGING_QUEUE = 1\n"})
    new = memorax.add(f"{NEW}, see STAGING_QUEUE", supersedes=memorax.add(OLD), files=["queue.py"])
    memorax.run("edit", new, "STAGING_QUEUE is egret")
    memorax.run("pin", new)
    exported, other = memorax.export(), Repo.create(tmp_path / "other").path

    memorax.import_lines(exported, cwd=other)

    def portable(records):
        return json.dumps(
            [{**r, "scope": "", "source": {**r["source"], "checkout": ""}} for r in records]
        )

    assert [record["status"] for record in exported] == ["superseded", "active"]
    assert portable(memorax.export(cwd=other)) == portable(exported)
    assert memorax.import_lines(exported, cwd=other)["unchanged"] == 2
    assert [result["stale"] for result in memorax.search("egret", other)] == [False]
