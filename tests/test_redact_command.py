"""`memorax redact`: secrets that were stored before the rules knew them."""

import pytest

from tests.support.claude_session import ClaudeSession

VALUE = "heron-482913"


@pytest.mark.slow
def test_doctor_finds_a_stored_secret_and_redact_masks_just_that_on_the_disk(fresh):
    fresh.run("add", "The queue is called plover")
    edited = fresh.add(f"The gate opens with {VALUE} on weekdays")
    fresh.run("edit", edited, f"The gate opens with {VALUE} on all days")
    fresh.run("edit", fresh.add(f"Once it was {VALUE}"), "Only its history has it")
    ClaudeSession(fresh).turn(f"try {VALUE} at the gate", "It opened")
    ClaudeSession(fresh).ask(f"remember: deploy with {VALUE}")
    fresh.settle()
    assert VALUE in ClaudeSession(fresh).ask("what does the gate open with on all days?")
    before = fresh.export()
    fresh.run("config", "set", "redaction.patterns", r"['heron-\d+']")

    assert "4 stored memories" in fresh.run("doctor", status=1).stderr
    shown = fresh.run("redact", "--dry-run").stdout
    assert "The gate opens with «her…» on all days" in shown
    assert VALUE not in shown
    fresh.run("redact", status=1)
    assert fresh.export() == before

    fresh.run("redact", "--yes")

    after = fresh.export()
    assert [line["id"] for line in after] == [line["id"] for line in before]
    assert after[0] == before[0]
    assert after[1]["text"] == "The gate opens with [REDACTED:CUSTOM] on all days"
    assert edited in [hit["id"] for hit in fresh.search("when does the gate open?")]
    fresh.run("restart")  # which writes the snapshots
    assert VALUE not in fresh.everything_written()
    assert VALUE not in "".join(path.read_text() for path in fresh.cwd.rglob("preferences.md"))
    assert fresh.json("redact", "--dry-run") == {"memories": []}
