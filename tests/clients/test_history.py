"""What setup imports from one client's past reaches the model of another real client."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from tests.clients.drivers import DRIVERS
from tests.clients.machine import Machine
from tests.clients.model.server import model_answering

DECISION = "Keep idempotency keys for 48 hours, because the card network retries for two days."
PLAN = f"""# Stop double charges

## Context
A payment that times out is sent again, and the customer pays twice.

## Decisions
- Give each payment an idempotency key, made by the checkout page.
- {DECISION}

## Verification
Send one payment twice and count the charges.
"""
QUESTION = "How long did we decide to keep the idempotency keys of payments, and why?"


def write_claude_session(machine):
    """Only the plan holds the decision: neither the prompt nor the answer does."""
    call = {"type": "tool_use", "id": "toolu_1", "name": "ExitPlanMode", "input": {"plan": PLAN}}
    approval = {"type": "tool_result", "tool_use_id": "toolu_1"}
    approval["content"] = "User has approved your plan. You can now start coding."
    messages = [
        {"role": "user", "content": "Plan how we stop double charging."},
        {"role": "assistant", "content": [call], "stop_reason": "tool_use"},
        {"role": "user", "content": [approval]},
        {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
    ]
    messages[-1]["stop_reason"] = "end_turn"
    session, parent, lines = str(uuid4()), None, []
    began = datetime.now(UTC) - timedelta(days=3)
    for second, message in enumerate(messages):
        record = {"type": message["role"], "message": message, "sessionId": session}
        record |= {"uuid": str(uuid4()), "parentUuid": parent, "cwd": str(machine.project)}
        record["timestamp"] = (began + timedelta(seconds=second)).isoformat()
        parent = record["uuid"]
        lines.append(f"{json.dumps(record)}\n")
    folder = machine.project.parent / ".claude/projects/project"
    folder.mkdir(parents=True)
    (folder / f"{session}.jsonl").write_text("".join(lines))


def test_codex_is_told_a_decision_from_a_plan_approved_in_claude_code_before_setup(model, tmp_path):
    machine = Machine(tmp_path / "home")
    write_claude_session(machine)
    try:
        machine.run(["memorax", "setup", "--yes"])
        machine.wait_until_stored()

        with model_answering("Noted.") as mock:
            DRIVERS["codex"](machine, mock.url, QUESTION)

        assert mock.was_told(DECISION), machine.trace()
    finally:
        machine.run(["memorax", "stop"])
