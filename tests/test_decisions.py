"""What becomes of plans, unfinished and rewound turns, and copies, whichever client gives them."""

from datetime import UTC, datetime

import pytest

from memorax import sdk
from memorax.settings import codec
from tests.support.claude_session import ClaudeSession

PLAN = "# Invoices\n\nNumber invoices from a Postgres sequence, because gaps are allowed."


def turn(name, user="Do it.", assistant="Done.", second=0, **fields):
    at = datetime(2026, 3, 1, 9, 0, second, tzinfo=UTC)
    return sdk.Turn(id=name, user=user, assistant=assistant, at=at, **fields)


@pytest.fixture
def store(memorax):
    def store(*turns, client="claude"):
        turns = [codec.converter.unstructure(each) for each in turns]
        where = {"client": client, "session": "s", "session_folder": str(memorax.cwd)}
        return memorax.call("import-turns", **where, turns=turns)

    return store


def plans(memorax):
    return [(m["text"], m["status"]) for m in memorax.export() if m["kind"] == "plan"]


def test_a_plan_is_stored_once_and_told_to_a_later_session(memorax, store):
    store(turn("a", plans=(PLAN,), unfinished=True), turn("b", plans=(PLAN + "\n",)))
    store(turn("c", plans=(PLAN,)), client="codex")

    assert plans(memorax) == [(PLAN, "active")]
    assert "Postgres sequence" in ClaudeSession(memorax).ask("How are invoices numbered, and why?")


def test_a_plan_is_redacted(memorax, store):
    store(turn("a", plans=("Log in with ghp_" + "a1B2" * 9,)))

    assert "a1B2" not in memorax.everything_written()
    assert len(plans(memorax)) == 1


def test_a_forgotten_turn_does_not_return_as_its_plan(memorax, store):
    store(turn("a"))
    memorax.run("forget", memorax.export()[0]["id"], "--erase", "--yes")

    store(turn("a", plans=(PLAN,)))

    assert memorax.export() == []


def test_a_rewind_takes_back_a_plan_until_it_is_approved_again(memorax, store):
    store(turn("a", plans=(PLAN,)))
    store(turn("b", undoes=("a",)))
    assert plans(memorax) == [(PLAN, "archived")]

    store(turn("c", plans=(PLAN,)), turn("b", undoes=("a",)))

    assert plans(memorax) == [(PLAN, "active")]


def test_a_rewound_turn_that_the_user_restores_stays(memorax, store):
    store(turn("a", "First."))
    store(turn("b", "Second.", undoes=("a",)))
    memorax.run("restore", memorax.export()[0]["id"])

    store(turn("b", "Second.", undoes=("a",)))

    assert [memory["status"] for memory in memorax.export()] == ["active", "active"]


def test_an_unfinished_turn_is_found_and_exported_but_never_told(memorax, store, tmp_path):
    request = "Why do invoices get their numbers from a Postgres sequence?"
    store(turn("a", request, "Because of", unfinished=True, files=("ledger.py",)))

    [line] = memorax.export()
    assert (line["outcome"], line["assistant"], line["files"]) == ("unfinished", "", ["ledger.py"])
    assert memorax.search(request)[0]["remarks"] == ["unfinished"]
    assert ClaudeSession(memorax).ask(request) == ""
    memorax.import_lines([{"user": request, "outcome": "unfinished"}], cwd=tmp_path)
    assert memorax.export(cwd=tmp_path)[0]["outcome"] == "unfinished"


def test_an_answer_finishes_a_turn_for_good(memorax, store):
    store(turn("a", unfinished=True), turn("a"), turn("a", unfinished=True))

    [line] = memorax.export()

    assert (line["assistant"], "outcome" in line) == ("Done.", False)


@pytest.mark.parametrize("event", ["UserPromptSubmit", "SessionEnd"])
def test_an_interrupted_turn_is_stored_when_the_session_goes_on_or_ends(memorax, event):
    session = ClaudeSession(memorax)
    session.write_prompt("Port the ledger.")
    memorax.relay("claude", session.payload("UserPromptSubmit", prompt="Port the ledger."))

    memorax.relay("claude", session.payload(event, prompt="Wait.", prompt_id="next"))

    assert [(m["user"], m["outcome"]) for m in memorax.export()] == [
        ("Port the ledger.", "unfinished")
    ]
    told = ClaudeSession(memorax).context("Let's continue where we left off.")
    assert "Unfinished request: Port the ledger." in told


def test_the_open_turn_of_a_forgotten_session_is_not_stored_later(memorax):
    session = ClaudeSession(memorax)
    memorax.relay("claude", session.write_turn("Hello?", "Hello."))
    session.write_prompt("A secret.")
    memorax.relay("claude", session.payload("UserPromptSubmit", prompt="A secret."))
    memorax.run("forget", "--session", session.id, "--erase", "--yes")

    memorax.relay("claude", session.payload("SessionEnd"))

    assert memorax.export() == []


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("differences", [{"second": 30}, {"assistant": "Its end."}])
def test_a_copy_gives_way_to_its_original_in_either_order(memorax, store, order, differences):
    pairs = [(turn("a"), "claude"), (turn("x", copied=True, **differences), "codex")]

    for each, client in pairs[::order] * 2:
        store(each, client=client)

    assert [memory["source"]["client"] for memory in memorax.export()] == ["claude"]


def test_the_copy_of_an_erased_turn_stays_out(memorax, store):
    store(turn("a"))
    memorax.run("forget", memorax.export()[0]["id"], "--erase", "--yes")

    assert store(turn("x", copied=True), client="codex")["left_out"] == {"copy": 1}
    assert memorax.export() == []


def test_the_original_of_an_erased_copy_stays_out(memorax, store):
    store(turn("x", copied=True), client="codex")
    memorax.run("forget", memorax.export()[0]["id"], "--erase", "--yes")

    store(turn("a"))

    assert memorax.export() == []


def test_a_copy_that_was_stored_without_its_mark_gives_way_too(memorax, store):
    store(turn("x"), client="codex")
    store(turn("a"))

    store(turn("x", copied=True), client="codex")

    assert [memory["source"]["client"] for memory in memorax.export()] == ["claude"]


def test_erasing_a_turn_takes_its_plan_along(memorax, store):
    store(turn("a", plans=(PLAN,)))

    memorax.run("forget", memorax.export()[0]["id"], "--erase", "--yes")

    assert memorax.export() == []
