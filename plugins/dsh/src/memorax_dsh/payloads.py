"""Decode the payloads that `transport.mjs` sends, and encode the replies."""

import json
import uuid
from pathlib import Path

import attrs

from memorax import sdk
from memorax_dsh import events, tool_calls, turns


@attrs.frozen
class _Payload:
    hook: str
    header: events.Header
    messages: list[events.Message] = attrs.field(factory=list)
    logged: list[events.Event] = attrs.field(factory=list, alias="events")
    headless: bool = False
    call: events.FinishedCall | None = None

    @property
    def prompt(self) -> str:
        return "\n\n".join(filter(None, (each.typed_text for each in self.messages)))


def decode(data: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    payload = sdk.parse_json(data, _Payload)
    header = payload.header
    if not header.id:
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    session, cwd = header.id, Path(header.cwd) if header.cwd else None
    if header.is_delegated:
        moment = _moment(payload, header.parent, cwd, agent=session) if header.parent else None
        return moment or sdk.Skipped(sdk.SkipReason.SUBAGENT)
    if moment := _moment(payload, session, cwd, agent=""):
        return moment
    match payload.hook:
        case "agent/session-start":
            return sdk.SessionStarted(session=session, cwd=cwd)
        case "agent/pre-step":
            if prompt := payload.prompt:
                return sdk.PromptSubmitted(session=session, cwd=cwd, prompt=prompt)
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
        case events.COMPACTION_END:
            if [event.read() for event in payload.logged] == [events.CompactionEnd(error=None)]:
                return sdk.ContextCleared(session=session, cwd=cwd)
        case events.TURN_END | "exit":
            turn = turns.turn_of(payload.logged, headless=payload.headless)
            if isinstance(turn, sdk.Skipped):
                return turn
            return sdk.TurnsDelivered(session=session, cwd=cwd, turns=(turn,))
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def _moment(payload: _Payload, session: str, cwd: Path | None, agent: str) -> sdk.Moment | None:
    hook = payload.hook
    # A subagent's task is marked as the user's words.
    if hook == "agent/pre-step" and agent and payload.prompt:
        return sdk.SubagentStarted(session=session, cwd=cwd, hook=hook, agent=agent)
    if hook == "tools/post-execute" and payload.call:
        call = tool_calls.Call.of(payload.call)
        if run := call.shell_run:
            return sdk.CommandRan(session=session, cwd=cwd, hook=hook, agent=agent, run=run)
        if file := call.used_file:
            return sdk.FilesUsed(session=session, cwd=cwd, hook=hook, agent=agent, files=(file,))
    return None


def encode(reply: sdk.Reply) -> str:
    """Give the messages to add to the step. DSH has no place for a notice."""
    message = {
        "id": str(uuid.uuid4()),
        "role": "user",
        "content": [{"type": "text", "text": reply.context}],
        "source": {"kind": "plugin", "plugin": "memorax"},
    }
    return json.dumps({"messages": [message] if reply.context else []})
