"""A reader that finds nothing says so, and a better one is offered what the earlier missed."""

import json
from pathlib import Path

import pytest

from tests.support.claude_session import ClaudeSession


def write_unknown_format(session):
    session.prompt_id = session.last_record or "first"
    session.append(session.line(type="utterance", version="9.1.0", said="Why?"))


def test_an_import_says_what_it_read_stored_and_left_out(memorax):
    session = ClaudeSession(memorax)
    session.write_turn("One?", "One.")
    point = session.last_record
    session.write_turn("Two?", "Two.")
    session.append('{"torn\n')
    session.last_record = point
    session.write_prompt("Three?")

    done = memorax.run("import", "--client", "claude", session.transcript)

    assert done.stdout == (
        "Imported 2 memories, with 1 unfinished turn.\n"
        "Read 3 turns in 1 session. Left out: 1 turn rewound, 1 damaged line.\n"
    )
    assert str(session.transcript) in done.stderr
    again = memorax.json("import", "--client", "claude", session.transcript)
    assert (again["unchanged"], again["turns"]) == (2, {"read": 3, "left_out": {"rolled_back": 1}})


def test_an_import_that_finds_no_turn_names_the_version(memorax):
    write_unknown_format(session := ClaudeSession(memorax))

    done = memorax.run("import", "--client", "claude", session.transcript)

    assert "no finished turn in 1 session of Claude Code 9.1.0" in done.stderr


@pytest.mark.slow
def test_status_and_doctor_tell_of_hooks_that_store_nothing(fresh):
    fresh.run("setup", "--yes", "--client", "claude")
    session = ClaudeSession(fresh)
    for _ in range(3):
        assert fresh.json("status")["findings"] == []
        write_unknown_format(session)
        fresh.relay("claude", session.payload("Stop"))
    fresh.settle()

    problem = "the hooks of Claude Code 9.1.0 keep arriving, but nothing is stored"
    assert problem in fresh.run("status").stderr
    assert problem in fresh.run("doctor", status=1).stderr

    session.turn("Why?", "Because.")
    fresh.settle()
    assert fresh.json("status")["findings"] == []


def as_after_an_update(product):
    record = json.loads(Path(product.home.setup).read_text())
    Path(product.home.setup).write_text(json.dumps(record | {"readers": {}}))


def heard_but_missed(product, words, session=None):
    session = session or ClaudeSession(product)
    session.write_turn(words, "Yes.")
    product.relay("claude", session.payload("SessionStart"))
    product.settle()
    return session


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--no-history",)])
def test_missed_turns_are_offered_without_those_kept_out_or_erased(fresh, options):
    early = ClaudeSession(fresh)
    early.write_turn("Before setup?", "Yes.")
    lines = early.transcript.read_text()
    early.transcript.unlink()  # so that setup misses it
    fresh.run("setup", "--yes", "--client", "claude", *options)
    assert fresh.json("status")["offers"] == []
    early.append(lines)
    fresh.add("An older memory, which shows that the project was not emptied.")
    heard_but_missed(fresh, "Missed?")
    ClaudeSession(fresh).write_turn("While stopped?", "Yes.")
    (erased := ClaudeSession(fresh)).turn("Erased?", "Yes.")
    heard_but_missed(fresh, "In an erased session?", erased)
    fresh.run("forget", "--session", erased.id, "--erase", "--yes")
    fresh.run("off")
    heard_but_missed(fresh, "While off?")
    fresh.run("on")
    as_after_an_update(fresh)

    assert "memorax import --missed" in fresh.run("status").stderr
    assert "memorax import --missed" in fresh.run("doctor").stdout
    assert "that you kept out or erased" in fresh.run("import", "--missed").stdout

    expected = ["Missed?"] if options else ["Before setup?", "Missed?"]
    assert [memory["user"] for memory in fresh.export() if "user" in memory] == expected
    assert fresh.json("status")["offers"] == []


@pytest.mark.slow
@pytest.mark.parametrize("how", ["off during setup", "emptied"])
def test_a_project_that_was_off_or_emptied_is_not_refilled(fresh, how):
    fresh.run("start")
    ClaudeSession(fresh).write_turn("Before setup?", "Yes.")
    fresh.run("off" if how == "off during setup" else "on")
    fresh.run("setup", "--yes", "--client", "claude")
    fresh.run("on")
    if how == "emptied":
        heard_but_missed(fresh, "Missed?")
        fresh.run("forget", "--scope", "--erase", "--yes")

    fresh.run("import", "--missed")

    assert fresh.export() == []
