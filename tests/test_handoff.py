import json

import pytest

from tests.support.claude_session import ClaudeSession
from tests.support.mcp_client import mcp

GOAL = "Move invoice totals to cents"
RESUME = "continue where we left off"


def test_a_note_opens_each_context_on_its_branch_until_the_task_is_done(memorax, repo):
    memorax.run("handoff", "save", "--goal", GOAL, "--next", "Convert the models")
    memorax.run("handoff", "save", "--next", "Convert the API, password=hunter2")
    session = ClaudeSession(memorax)

    first = session.context("hello")
    assert (
        f"> Goal: {GOAL}\n> Next step: Convert the API, password=[REDACTED:CREDENTIAL]\n" in first
    )
    assert session.context(f"how do we {GOAL}?") == ""
    assert GOAL in session.told("SessionStart", source="compact")
    assert ClaudeSession(memorax, repo.add_worktree("other")).context("hello") == ""
    assert [hit["kind"] for hit in memorax.search("invoice totals")] == ["handoff"]

    session.turn(f"{first}\nquestion", "answer")
    memorax.run("handoff", "done")
    assert ClaudeSession(memorax).context("hello") == ""
    assert memorax.texts() == ["question\n\nanswer"]


@pytest.mark.slow
def test_an_agent_keeps_one_note_per_task_through_mcp(memorax):
    with mcp(memorax) as agent:
        assert "needs a goal" in agent.call("handoff", state="half done", fails=True)
        assert "3,000" in agent.call("handoff", goal="x" * 3001, fails=True)
        for task in ("cents", "logo", "cents"):
            agent.call("handoff", task=task, goal=f"Finish {task}")
        assert "name the task" in agent.call("handoff", done=True, fails=True)
        agent.call("handoff", task="logo", done=True)
        assert agent.call("handoff") == "Task 'cents'\nGoal: Finish cents"
        memorax.run("off")
        agent.call("handoff", fails=True)

    assert [note["goal"] for note in memorax.json("handoff")["handoffs"]] == ["Finish cents"]


def test_without_a_note_resuming_recalls_how_the_latest_session_here_ended(memorax, repo):
    older, latest = ClaudeSession(memorax), ClaudeSession(memorax)
    elsewhere = ClaudeSession(memorax, repo.add_worktree("other"))
    turns = [(older, "old"), *((latest, f"step {n}") for n in range(4)), (elsewhere, "far")]
    for session, name in turns:
        memorax.relay("claude", session.write_turn(f"do {name}", f"did {name}"))
    memorax.settle()

    told = ClaudeSession(memorax).context(RESUME)

    assert [line for line in told.splitlines() if "Agent" in line] == [
        f"> Agent: did step {n}" for n in (1, 2, 3)
    ]
    assert ClaudeSession(memorax).context("continue") == ""
    memorax.run("handoff", "save", "--goal", GOAL)
    assert "did step" not in ClaudeSession(memorax).context(RESUME)
    assert GOAL not in json.dumps(memorax.json("trace"))
