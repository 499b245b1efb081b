"""What the user decides about a memory holds just where, and just as often as, they meant it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from memorax import sdk
from memorax.hosts.plugin_host import home_host
from memorax.settings.errors import MemoraxError
from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually
from tests.support.repository import Repo
from tests.test_lessons import fail, mistake, work  # noqa: F401

OLD, NEW = (f"The staging database listens on port {port}" for port in (5432, 6432))


@pytest.fixture
def project(memorax):
    return home_host(memorax.home, "test").at(memorax.cwd)


def found(memorax, cwd=None):
    return {result["text"] for result in memorax.search("staging database port", cwd=cwd)}


def turns(memorax, session, *pairs, month=1, client="claude"):
    source = {"client": client, "session": session}
    memorax.import_lines(
        {"id": f"{session}-{n}", "created_at": f"2026-0{month}-01T10:0{n}:00Z", "source": source}
        | {"user": user, "assistant": assistant}
        | ({} if assistant else {"outcome": "unfinished"})
        for n, (user, assistant) in enumerate(pairs)
    )


def test_a_projects_fact_wins_over_a_global_one_in_that_project_only(fresh, tmp_path):
    elsewhere = Repo.create(tmp_path / "elsewhere").path
    fresh.run("start")
    everywhere, own = fresh.add(OLD, everywhere=True), fresh.add(NEW)

    assert "in this project only" in fresh.run("conflicts", "resolve", own, everywhere).stdout

    assert (found(fresh), found(fresh, elsewhere)) == ({NEW}, {OLD})
    fresh.run("conflicts", "resolve", everywhere, own, status=1)
    fresh.run("restart")
    assert (found(fresh), fresh.json("conflicts")["conflicts"]) == ({NEW}, [])
    fresh.run("forget", own, "--yes")
    assert found(fresh) == {OLD}
    fresh.run("restore", own)
    assert found(fresh) == {NEW}
    fresh.run("restore", everywhere)
    assert found(fresh) == {OLD, NEW}


def test_of_two_decisions_on_one_conflict_only_one_is_taken(memorax, project):
    pair = [memorax.add(OLD), memorax.add(NEW)]

    with ThreadPoolExecutor() as pool:
        decisions = [pool.submit(project.resolve, *ids) for ids in (pair, pair[::-1])]

    [refusal] = filter(None, (each.exception() for each in decisions))
    assert "settled already" in str(refusal)
    assert len(memorax.texts()) == 1


def test_a_pair_of_which_both_were_kept_is_settled(memorax, project):
    old, new = memorax.add(OLD), memorax.add(NEW)
    project.resolve(new, old, keep_both=True)

    with pytest.raises(sdk.Refusal, match="settled already"):
        project.resolve(old, new)


@pytest.mark.parametrize("how", ["edit", "write"])
@pytest.mark.parametrize(
    ("said", "mended"),
    [
        ("parse_amount in money.py refuses comas", "read_amount in money.py refuses commas"),
        ("MAX_DIGITS is 3 in money.py, so no comas", "MAX_DIGITS is 5 in money.py"),
        ("rates.py allows no comas", "money.py allows no commas"),
    ],
)
def test_an_edit_ends_staleness_only_if_it_drops_what_is_gone(
    memorax, repo, project, how, said, mended
):
    money = "MAX_DIGITS = {}\n\ndef {}(text):\n    pass\n"
    repo.commit("Add", {"money.py": money.format(3, "parse_amount"), "rates.py": "RATE = 1\n"})
    noted = memorax.add(said)
    repo.write({"money.py": money.format(5, "read_amount")})
    (repo.path / "rates.py").unlink()
    assert eventually(lambda: project.stale().results)

    getattr(project, how)(id=noted, text=said.replace("comas", "commas"))
    assert [each.id for each in project.stale().results] == [noted]

    getattr(project, how)(id=noted, text=mended)
    assert project.stale().results == []
    assert [anchor.path for anchor in project.show(noted).notes.anchors] == ["money.py"]


def test_wrong_is_taken_back_without_praise(memorax, project):
    noted = memorax.add(OLD)
    project.judge(noted, "wrong")
    assert project.doubts(noted) == {noted: ("marked wrong",)}

    project.judge(noted, "not-wrong")

    assert (project.doubts(noted), project.show(noted).notes.useful) == ({noted: ()}, 0)


def disputed_history(memorax):
    turns(
        memorax,
        "a",
        ("the export times out", "I raised the export's timeout."),
        ("that didn't work, the export still times out", "The export lacked an index."),
    )
    queue = "Use Dramatiq for the job queue, because its API is small."
    turns(memorax, "b", ("which job queue should we use?", queue), month=2)
    replaced = "I replaced Dramatiq with a job queue in Postgres."
    turns(memorax, "c", ("background jobs get lost on restart", replaced), month=3)
    turns(memorax, "d", ("translate the brochure", ""), month=4)


def test_doubts_name_rejected_reversed_and_unfinished_turns(memorax, project):
    disputed_history(memorax)

    assert project.doubts(["a-0", "a-1", "b-0", "c-0", "d-0", "none"]) == {
        "a-0": ("answer rejected",),
        "a-1": (),
        "b-0": ("reversed later",),
        "c-0": (),
        "d-0": ("unfinished",),
        "none": (),
    }


def test_a_session_has_an_order_neighbours_and_a_command_that_resumes_it(memorax, project):
    disputed_history(memorax)

    first, second = project.session("claude", "a"), project.session("claude", "b")

    assert (first.ids, first.earlier, first.resume) == (["a-0", "a-1"], None, "claude --resume a")
    assert (second.earlier.id, second.later.id) == ("a-0", "c-0")
    assert project.session("codex", "a").ids == []


def test_a_session_that_begins_with_a_plan_is_known_by_it(memorax, project):
    session = ClaudeSession(memorax)
    session.write_prompt("Go ahead.")
    session.write_call("ExitPlanMode", {"plan": "# Cents\n\nConvert the models first."})
    session.append(session.answer_line("Done."))
    memorax.relay("claude", session.payload("Stop"))
    memorax.settle()

    assert [each.first.kind for each in project.sessions().sessions] == ["plan"]


@pytest.mark.parametrize(
    ("client", "session", "command"),
    [
        ("copilot", "7f-1", "copilot --resume=7f-1"),
        ("trae", "7f-1", ""),
        ("unknown", "7f-1", ""),
        ("claude", "two words; $HOME", ""),
        ("claude", "--help", ""),
    ],
)
def test_only_a_plain_id_goes_into_a_command(memorax, project, client, session, command):
    turns(memorax, session, ("one", "two"), client=client)

    assert project.session(client, session).resume == command


def test_the_trace_names_a_lessons_command_and_the_memories_of_a_brief(memorax, project, mistake):  # noqa: F811
    runs, error = mistake
    work(memorax, *runs)
    task = project.write(kind="task", text="Rotate keys", data={"priority": "high"}).record
    [lesson] = project.lessons()
    assert (lesson.told, lesson.failures_since) == (0, 0)

    ClaudeSession(memorax).told("SessionStart", source="startup")
    for command in ("tox -e lint", "tox -e lint --password plum"):
        assert fail(ClaudeSession(memorax), command, error)
    work(memorax, *runs)

    [brief] = project.trace(steps=["notes"])
    assert (brief.outcome, brief.context) == ("briefed", "")
    assert {task.id, lesson.id} <= set(brief.memories)
    told = [each for each in project.trace(steps=["lesson"]) if each.outcome == "injected"]
    assert [each.prompt for each in told] == ["tox -e lint", ""]
    [lesson] = project.lessons()
    assert (lesson.told, lesson.failures, lesson.failures_since) == (3, 2, 1)


def test_a_secret_is_no_target_for_a_link(memorax):
    link = {"relation": "about", "kind": "file", "target": "DB_PASSWORD=Kelmo4471x"}

    with pytest.raises(MemoraxError, match="looks like a secret"):
        memorax.call("write", kind="note", text="The database", link=[link])

    assert memorax.texts() == []
