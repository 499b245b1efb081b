"""Decode the payloads that `transport.js` sends, and encode the replies."""

import json

import attrs

from memorax import sdk
from memorax_opencode import records, texts, tool_calls, turns


@attrs.frozen
class _Payload:
    event: str
    session: records.Session | None = None
    parts: tuple[records.Part, ...] = ()
    """For "prompt": the parts of the new message. For "tool": the call. The rest is for "idle"."""
    messages: tuple[object, ...] = ()
    """The messages since the session became busy."""
    undone: tuple[object, ...] = ()
    """The messages that the user took back before these."""
    plan_edits: tuple[records.Part, ...] = attrs.field(default=(), alias="planEdits")
    """If these approve a plan, the earlier calls that wrote it."""
    headless: bool = False


def _keys(*kinds: type) -> list[str]:
    return sorted({field.alias for kind in kinds for field in attrs.fields(kind)})


KEYS = _keys(_Payload, *records.KINDS, *tool_calls.KINDS)
"""All that is read of a payload. Tool output, diffs and images are under other keys."""
PLAN_KEYS = _keys(tool_calls.Change)
"""Read only in a call that changes a plan file."""
OUTPUT_KEYS = _keys(tool_calls.Printed)
"""Read only of a shell command, and only at their two ends."""


def decode(raw: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    session = payload.session
    if not (session and session.id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    if payload.event == "tool":
        return _tool_moment(payload, session) or sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    if session.parent and payload.event == "prompt":
        return sdk.SubagentStarted(
            session=session.parent, cwd=session.cwd, hook="chat.message", agent=session.id
        )
    if session.parent:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    match payload.event:
        case "prompt":
            if prompt := texts.typed(payload.parts):
                return sdk.PromptSubmitted(session=session.id, cwd=session.cwd, prompt=prompt)
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
        case "idle":
            return _delivery(payload, session)
        case "cleared":
            return sdk.ContextCleared(session=session.id, cwd=session.cwd)
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def encode(reply: sdk.Reply) -> str:
    return json.dumps({"context": reply.context, "notice": reply.notice})


def _tool_moment(payload: _Payload, session: records.Session) -> sdk.Moment | None:
    name, agent = (session.parent, session.id) if session.parent else (session.id, "")
    cwd, hook = session.cwd, "tool.execute.after"
    for call in payload.parts:
        if run := tool_calls.shell_run(call):
            return sdk.CommandRan(session=name, cwd=cwd, hook=hook, agent=agent, run=run)
        if files := tuple(tool_calls.used_files(call)):
            return sdk.FilesUsed(session=name, cwd=cwd, hook=hook, agent=agent, files=files)
    return None


def _delivery(payload: _Payload, session: records.Session) -> sdk.TurnsDelivered | sdk.Skipped:
    messages = list(map(records.read_message, payload.messages))
    # A prompt that no step has taken up yet comes with the next delivery.
    while messages and messages[-1] and messages[-1].info.role == "user":
        messages.pop()
    plan = ""
    for call in payload.plan_edits:
        plan = tool_calls.plan_after(call, plan)
    found = turns.turns_of(messages, headless=payload.headless or session.is_headless, plan=plan)
    if not (kept := [each for each in found if isinstance(each, sdk.Turn)]):
        skipped = (each for each in found if isinstance(each, sdk.Skipped))
        return next(skipped, sdk.Skipped(sdk.SkipReason.NO_PROMPT))
    undone = turns.turns_of(map(records.read_message, payload.undone))
    kept[0] = attrs.evolve(kept[0], undoes=tuple(t.id for t in undone if isinstance(t, sdk.Turn)))
    return sdk.TurnsDelivered(session=session.id, cwd=session.cwd, turns=tuple(kept))
