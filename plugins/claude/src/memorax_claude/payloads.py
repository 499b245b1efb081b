"""What Claude Code's hook payloads mean."""

from pathlib import Path

import attrs

from memorax import sdk
from memorax_claude import prompts, stand_ins


@attrs.frozen(kw_only=True)
class _Payload:
    hook_event_name: str
    session_id: str | None = None
    transcript_path: str | None = None
    cwd: str | None = None
    agent_id: str | None = None
    source: str | None = None
    prompt_id: str | None = None
    prompt: str | None = None
    last_assistant_message: str | None = None


def decode(raw: bytes) -> sdk.Event | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    if not (session := payload.session_id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    if not payload.transcript_path:
        # Trae runs the hooks in Claude Code's settings too, and has no transcript.
        return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    if payload.agent_id:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    cwd = Path(payload.cwd) if payload.cwd else None
    record = Path(payload.transcript_path)
    prompt = prompts.without_context(payload.prompt or "")
    match payload.hook_event_name:
        case "SessionStart" if payload.source == "compact":
            return sdk.ContextCleared(session=session, cwd=cwd)
        case "SessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd)
        case "SessionEnd":
            return sdk.SessionEnded(session=session, cwd=cwd)
        # Only its text tells a report from a prompt. Whoever types the tag loses one recall;
        # capture goes by the transcript's fields.
        case "UserPromptSubmit" if not prompts.is_report(prompt):
            turn = payload.prompt_id or stand_ins.name_for(prompt, record)
            return sdk.PromptSubmitted(
                session=session, cwd=cwd, prompt=prompt, turn=turn, record=record
            )
        case "Stop" | "StopFailure":
            answer = payload.last_assistant_message
            return sdk.TurnEnded(
                session=session,
                cwd=cwd,
                turn=payload.prompt_id or "",
                record=record,
                clue=sdk.digest(answer) if answer else "",
                abandoned=payload.hook_event_name == "StopFailure",
            )
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
