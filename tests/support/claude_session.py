"""A session that writes a Claude Code transcript and fires its hooks."""

import json
import uuid
from datetime import UTC, datetime


class ClaudeSession:
    def __init__(self, product, cwd=None):
        self.product = product
        self.cwd = cwd or product.cwd
        self.id = str(uuid.uuid4())
        self.transcript = product.user_home / ".claude/projects/project" / f"{self.id}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self.prompt_id = self.last_record = None

    def payload(self, event, **fields):
        return {
            "hook_event_name": event,
            "session_id": self.id,
            "transcript_path": str(self.transcript),
            "cwd": str(self.cwd),
            "prompt_id": self.prompt_id,
            **fields,
        }

    def fire(self, event, **fields):
        return self.product.hook("claude", self.payload(event, **fields))

    def line(self, **fields):
        parent, self.last_record = self.last_record, str(uuid.uuid4())
        common = {"uuid": self.last_record, "parentUuid": parent, "sessionId": self.id}
        common |= {"cwd": str(self.cwd), "timestamp": datetime.now(UTC).isoformat()}
        return json.dumps(common | fields) + "\n"

    def append(self, text):
        with self.transcript.open("a") as file:
            file.write(text)

    def write_prompt(self, text):
        self.prompt_id = str(uuid.uuid4())
        ids = {"promptId": self.prompt_id, "turnPromptId": self.prompt_id}
        message = {"role": "user", "content": text}
        self.append(self.line(type="user", origin={"kind": "human"}, message=message, **ids))

    def answer_line(self, text):
        message = {"id": str(uuid.uuid4()), "role": "assistant", "stop_reason": "end_turn"}
        message["content"] = [{"type": "text", "text": text}]
        return self.line(type="assistant", message=message)

    def write_call(self, tool, given, output="", is_error=False):
        call = {"type": "tool_use", "id": str(uuid.uuid4()), "name": tool, "input": given}
        message = {"id": call["id"], "stop_reason": "tool_use", "content": [call]}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        self.append(self.line(type="assistant", message=message))
        self.append(self.line(type="user", message={"content": [result | {"is_error": is_error}]}))

    def told(self, event, **fields):
        reply = self.product.relay("claude", self.payload(event, **fields))
        assert not reply or reply["hookSpecificOutput"]["hookEventName"] == event
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    def write_turn(self, user, assistant):
        """Give the payload of the turn's Stop hook."""
        self.write_prompt(user)
        self.append(self.answer_line(assistant))
        return self.payload("Stop", last_assistant_message=assistant)

    def turn(self, user, assistant, **where):
        assert self.product.hook("claude", self.write_turn(user, assistant), **where) is None

    def context(self, prompt):
        """Give all that the prompt hook injects."""
        self.prompt_id = str(uuid.uuid4())
        reply = self.product.relay("claude", self.payload("UserPromptSubmit", prompt=prompt)) or {}
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def ask(self, prompt):
        """Give what the prompt hook recalls, without the notes of extensions."""
        return self.context(prompt).partition("<memorax-notes>")[0].strip()
