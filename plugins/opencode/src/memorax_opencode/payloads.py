"""What `transport.js` sends, and what it gets back."""

import json

import attrs

from memorax import sdk
from memorax_opencode import records, turns


@attrs.frozen
class _Payload:
    event: str
    session: records.Session | None = None
    parts: tuple[records.Part, ...] = ()
    """For "prompt": the parts of the new message."""
    messages: tuple[records.Message, ...] = ()
    """For "idle": the messages since the session became busy."""


KEYS = sorted({field.alias for kind in (_Payload, *records.KINDS) for field in attrs.fields(kind)})
"""All that is read of a payload. Tool output, diffs and images are under other keys."""


def decode(raw: bytes) -> sdk.Event | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    session = payload.session
    if not (session and session.id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    if session.parent:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    match payload.event:
        case "prompt":
            if prompt := records.visible_text(payload.parts):
                return sdk.PromptSubmitted(session=session.id, cwd=session.cwd, prompt=prompt)
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
        case "idle":
            if completed := tuple(turns.completed_turns(payload.messages)):
                return sdk.TurnsDelivered(session=session.id, cwd=session.cwd, turns=completed)
            return sdk.Skipped(_why_no_turn(payload.messages))
        case "cleared":
            return sdk.ContextCleared(session=session.id, cwd=session.cwd)
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def encode(reply: sdk.Reply) -> str:
    return json.dumps({"context": reply.context, "notice": reply.notice})


def _why_no_turn(messages: tuple[records.Message, ...]) -> sdk.SkipReason:
    errors = [message.info.error for message in messages if message.info.error]
    if not errors:  # after an abort or a failure too, if idle came before the error was written
        return sdk.SkipReason.NO_ANSWER
    was_aborted = errors[-1].name == "MessageAbortedError"
    return sdk.SkipReason.INTERRUPTED if was_aborted else sdk.SkipReason.FAILED
