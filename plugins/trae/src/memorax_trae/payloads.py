"""What Trae's hook payloads mean."""

from pathlib import Path

import attrs

from memorax import sdk


@attrs.frozen(kw_only=True)
class _Payload:
    hook_event_name: str
    session_id: str | None = None
    cwd: str | None = None
    workspace_roots: list[str] | None = None
    agent_id: str | None = None
    source: str | None = None
    prompt: str | None = None
    last_assistant_message: str | None = None
    text_content: str | None = None
    stop_hook_active: bool | None = None


def decode(raw: bytes) -> sdk.Event | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    if not (session := payload.session_id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    folders = (payload.cwd, *(payload.workspace_roots or ()))
    cwd = next((Path(folder) for folder in folders if folder), None)
    agent = payload.agent_id or ""
    match payload.hook_event_name:
        case "SessionStart" if payload.source in ("compact", "clear"):
            return sdk.ContextCleared(session=session, cwd=cwd)
        case "SessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd)
        case "UserPromptSubmit":
            # A blank one counts too, or its answer would be paired with the prompt before it.
            prompt = (payload.prompt or "").strip()
            # Trae may deliver a prompt twice, and the second must not leave the first unfinished.
            turn = sdk.digest(prompt)
            return sdk.PromptSubmitted(
                session=session, cwd=cwd, prompt=prompt, clue=agent, turn=turn
            )
        case "Stop":
            copies = (payload.last_assistant_message, payload.text_content)
            answers = {copy.strip() for copy in copies if copy} - {""}
            return sdk.TurnEnded(
                session=session,
                cwd=cwd,
                answer=answers.pop() if len(answers) == 1 else "",  # two that differ prove neither
                clue=agent,
                revises=bool(payload.stop_hook_active),
            )
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
