"""What `transport.mjs` sends, and what it gets back."""

import json
import uuid
from pathlib import Path

import attrs

from memorax import sdk
from memorax_dsh import events, turns


@attrs.frozen
class _Payload:
    hook: str
    header: events.Header
    messages: list[events.Message] = attrs.field(factory=list)
    logged: list[events.Event] = attrs.field(factory=list, alias="events")
    headless: bool = False


def decode(data: bytes) -> sdk.Event | sdk.Skipped:
    payload = sdk.parse_json(data, _Payload)
    header = payload.header
    if not header.id:
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    if header.is_delegated:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    session, cwd = header.id, Path(header.cwd) if header.cwd else None
    match payload.hook:
        case "agent/session-start":
            return sdk.SessionStarted(session=session, cwd=cwd)
        case "agent/pre-step":
            if prompt := "\n\n".join(filter(None, (each.typed_text for each in payload.messages))):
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


def encode(reply: sdk.Reply) -> str:
    """Give the messages to add to the step. DSH has no place for a notice."""
    message = {
        "id": str(uuid.uuid4()),
        "role": "user",
        "content": [{"type": "text", "text": reply.context}],
        "source": {"kind": "plugin", "plugin": "memorax"},
    }
    return json.dumps({"messages": [message] if reply.context else []})
