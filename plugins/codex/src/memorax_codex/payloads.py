"""What the JSON on a hook's standard input means."""

from pathlib import Path

import attrs

from memorax import sdk
from memorax_codex import prompts

TIMEOUTS = {"SessionStart": 10, "UserPromptSubmit": 10, "Stop": 10, "Interrupt": 3, "SessionEnd": 3}
"""The events to hook, and the seconds that each may take.

The default of 600 would let a stuck hook hold the user's prompt for that long. Codex allows the
last two no more than 3, and would trust them only under the hash of that number.
"""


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
    if hook.hook_event_name not in TIMEOUTS:
        return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    if not (session := (hook.session_id or "").strip()):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    cwd = Path(hook.cwd) if hook.cwd else None
    record = Path(hook.transcript_path) if hook.transcript_path else None
    match hook.hook_event_name:
        case "SessionStart" if hook.source == "compact":
            return sdk.ContextCleared(session=session, cwd=cwd)
        case "SessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd)
        case "SessionEnd":
            return sdk.SessionEnded(session=session, cwd=cwd)
        case "UserPromptSubmit":
            prompt = prompts.read(hook.prompt or "")
            return sdk.PromptSubmitted(
                session=session,
                cwd=cwd,
                prompt=prompt.plan or prompt.words,
                turn=hook.turn_id or "",
                record=record,
            )
        case "Stop" | "Interrupt" if hook.turn_id:
            answer = hook.last_assistant_message
            return sdk.TurnEnded(
                session=session,
                cwd=cwd,
                turn=hook.turn_id,
                record=record,
                clue=sdk.digest(answer) if answer else "",
                abandoned=hook.hook_event_name == "Interrupt",
            )
        case _:
            return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
