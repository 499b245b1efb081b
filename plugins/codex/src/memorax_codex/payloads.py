"""What the JSON on a hook's standard input means."""

from pathlib import Path

import attrs

from memorax import sdk

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")


@attrs.frozen
class _Payload:
    hook_event_name: str
    session_id: str | None = None
    turn_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    source: str | None = None
    prompt: str | None = None
    last_assistant_message: str | None = None


def decode(payload: bytes) -> sdk.Event | sdk.Skipped:
    hook = sdk.parse_json(payload, _Payload)
    # A subagent's hooks carry the session id of its parent.
    if hook.agent_id:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    if hook.hook_event_name not in EVENTS:
        return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    if not (session := (hook.session_id or "").strip()):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    cwd = Path(hook.cwd) if hook.cwd else None
    match hook.hook_event_name:
        case "SessionStart" if hook.source == "compact":
            return sdk.ContextCleared(session=session, cwd=cwd)
        case "SessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd)
        case "UserPromptSubmit":
            return sdk.PromptSubmitted(session=session, cwd=cwd, prompt=hook.prompt or "")
        case "Stop" if hook.turn_id:
            answer = hook.last_assistant_message
            return sdk.TurnEnded(
                session=session,
                cwd=cwd,
                turn=hook.turn_id,
                record=Path(hook.transcript_path) if hook.transcript_path else None,
                clue=sdk.digest(answer) if answer else "",
            )
        case _:
            return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
