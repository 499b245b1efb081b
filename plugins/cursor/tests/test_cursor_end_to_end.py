"""Constructed payloads through the real backend. Cursor itself has never sent them."""

import json
import subprocess

import pytest

from tests.support.repository import Repo


class Chat:
    def __init__(self, product, name):
        self.product, self.name = product, name

    def payload(self, event, generation="g1", **fields):
        common = {"conversation_id": self.name, "session_id": self.name, "cursor_version": "3.20"}
        common |= {"workspace_roots": [str(self.product.cwd)], "user_email": "dev@example.com"}
        return common | {"hook_event_name": event, "generation_id": generation, **fields}

    def send(self, event, generation="g1", client="cursor", **fields):
        return self.product.relay(client, self.payload(event, generation, **fields))

    def ask(self, prompt, generation="g1"):
        return self.send("beforeSubmitPrompt", generation, prompt=prompt)

    def say(self, text, generation="g1"):
        self.send("afterAgentResponse", generation, text=text)

    def stop(self, generation="g1", status="completed", loop_count=0):
        assert self.send("stop", generation, status=status, loop_count=loop_count) is None

    def run(self, command, output, *, fails=False):
        self.send("afterShellExecution", command=command, output=output)
        tool = {"tool_name": "Shell", "tool_input": {"command": command}}
        if fails:
            return self.send("postToolUseFailure", **tool, error_message=output)
        result = json.dumps({"output": output, "exitCode": 0})
        return self.send("postToolUse", **tool, tool_output=result)

    def turns(self):
        turns = (memory for memory in self.product.export() if memory["kind"] == "turn")
        return [(t["user"], t.get("outcome") or t["assistant"]) for t in turns]


@pytest.fixture
def chat(memorax, tmp_path):
    return Chat(memorax, tmp_path.name)


def test_a_turn_keeps_its_last_answer_and_files_and_no_address_or_secret(memorax, chat):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    chat.ask("Fix the rounding.")
    chat.say("Let me look.")
    chat.run(f"gh auth status --token {token}", "an ordinary line of output")
    chat.send("afterFileEdit", file_path=str(memorax.cwd / "totals.py"))
    chat.say(f"Fixed, with {token}.")
    chat.stop()

    [turn] = memorax.export()
    assert turn["assistant"].startswith("Fixed, with")
    assert (turn["files"], turn["source"]["client"]) == (["totals.py"], "cursor")
    written = memorax.everything_written()
    assert not [text for text in (token, "dev@example.com", "ordinary line") if text in written]


@pytest.mark.parametrize("generation", ["g1", "another"])
@pytest.mark.parametrize("remark", ["", "Let me look."])
def test_an_answer_may_come_after_its_stop(chat, generation, remark):
    chat.ask("Where are the logs?")
    chat.say(remark, generation)
    chat.stop()
    chat.say("In var/log.", generation)
    assert chat.turns() == [("Where are the logs?", "In var/log.")]


@pytest.mark.parametrize("status", ["aborted", "error", None])
def test_a_turn_that_did_not_complete_has_no_answer(chat, status):
    chat.ask("Port it to Go.")
    chat.say("Half of it")
    chat.stop(status=status)
    chat.say("Half of it is")
    assert chat.turns() == [("Port it to Go.", "unfinished")]


def test_hooks_that_trail_the_next_prompt_reach_their_own_turn(chat):
    chat.ask("Who owns billing?")
    chat.send("sessionStart")
    chat.ask("And search?", "g2")
    chat.say("Platform.", "g2")
    chat.say("Payments.")
    chat.stop()
    chat.stop("g2")
    assert chat.turns() == [("Who owns billing?", "Payments."), ("And search?", "Platform.")]


def test_a_follow_up_joins_its_turn(chat):
    chat.ask("Prepare the release.")
    chat.say("A draft.")
    chat.stop()
    chat.run("make lint", "")
    chat.say("Linted.", "g2")
    chat.stop("g2", loop_count=1)
    assert chat.turns() == [("Prepare the release.", "A draft.\n\nLinted.")]


def test_a_lesson_is_learned_and_told_at_the_next_failure(memorax, chat):
    error = "sh: pytest: command not found"
    chat.ask("Run the tests.")
    chat.run("pytest tests", error, fails=True)
    chat.run("uv run pytest tests", "3 passed")
    chat.say("They pass.")
    chat.stop()
    memorax.settle()

    reply = Chat(memorax, "later").run("pytest tests", error, fails=True)

    assert list(reply) == ["additional_context"]
    assert "uv run pytest tests" in reply["additional_context"]
    assert "uv run pytest" in Chat(memorax, "new").send("sessionStart")["additional_context"]


def test_a_warning_is_told_at_its_file(memorax, chat):
    file = memorax.cwd / "totals.py"
    file.write_text("")
    memorax.run("add", "Never round in totals.py: the ledger does.", "--file", "totals.py")
    memorax.search("ledger")

    reply = chat.send("postToolUse", tool_name="Read", tool_input={"file_path": str(file)})

    assert "the ledger does" in reply["additional_context"]


@pytest.mark.parametrize("start", ["beforeSubmitPrompt", "UserPromptSubmit"])
def test_claudes_hook_leaves_cursors_turns_alone(memorax, chat, start):
    memorax.add("The staging queue is called heron.")
    memorax.settle()
    prompt = "What is the staging queue called?"

    assert not chat.send(start, client="claude", prompt=prompt, transcript_path="/t.jsonl")
    reply = chat.ask(prompt)
    chat.say("Heron.")
    chat.send("Stop", client="claude", transcript_path="/t.jsonl")
    chat.stop()

    assert reply["continue"] is True
    assert "called heron" in reply["additional_context"]
    assert chat.turns() == [(prompt, "Heron.")]


def test_erasure_reaches_what_was_gathered(memorax, chat):
    chat.ask("Name the acquisition target.")
    chat.say("It is Quillfeather Limited.")
    chat.stop()
    chat.ask("Thanks a lot, that helps.", "g2")

    memorax.run("forget", memorax.export()[0]["id"], "--erase", "--yes")

    assert "Quillfeather" not in memorax.everything_written()


def test_a_turn_that_edits_a_project_which_is_off_leaves_no_answer(memorax, chat, tmp_path):
    other = Repo.create(tmp_path / "secret").path
    memorax.run("off", cwd=other)
    chat.ask("Update the other one.")
    chat.send("afterFileEdit", file_path=str(other / "plan.md"))
    chat.say("Marrowgate is updated.")
    chat.stop()

    assert chat.turns() == []
    assert "Marrowgate" not in memorax.everything_written()


def test_the_installed_line_captures_across_a_restart_and_uninstall_is_exact(fresh):
    hooks = fresh.user_home / ".cursor" / "hooks.json"
    hooks.parent.mkdir()
    hooks.write_bytes(
        own := b'{"version":1,\r\n"hooks":{"stop":[{"command":"./a"}],"preCompact":[]}}'
    )
    fresh.run("setup", "--client", "cursor", "--yes")
    command = json.loads(hooks.read_text())["hooks"]["stop"][1]["command"]
    chat = Chat(fresh, "installed")

    def fire(event, **fields):
        line = f"{command} <<'EOF'\n{json.dumps(chat.payload(event, **fields))}\nEOF"
        subprocess.run(["sh", "-c", line], cwd=hooks.parent, env=fresh.env, check=True)

    fire("beforeSubmitPrompt", prompt="Where are the logs?")
    fire("afterAgentResponse", text="In var/log.")
    fresh.settle()
    fresh.kill()
    fire("stop", status="completed")

    assert chat.turns() == [("Where are the logs?", "In var/log.")]
    fresh.run("uninstall", "--yes")
    assert hooks.read_bytes() == own
    assert list(hooks.parent.iterdir()) == [hooks]
