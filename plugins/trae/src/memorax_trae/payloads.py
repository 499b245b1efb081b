"""Decode Trae's hook payloads into events and moments."""

from pathlib import Path

import attrs

from memorax import sdk

MAIN_AGENT = "solo_agent"
SHELL_TOOL = "RunCommand"
FILE_TOOLS = ("Read", "Edit", "Write")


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
    tool_name: str | None = None
    tool_input: object = None
    tool_response: object = None


def decode(raw: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    if not (session := payload.session_id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    folders = (payload.cwd, *(payload.workspace_roots or ()))
    cwd = next((Path(folder) for folder in folders if folder), None)
    hook, agent = payload.hook_event_name, payload.agent_id or ""
    match hook:
        case "SessionStart" if payload.source in ("compact", "clear"):
            return sdk.ContextCleared(session=session, cwd=cwd, hook=hook)
        case "SessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd, hook=hook)
        case "PostToolUse" if moment := _moment(payload, session, cwd):
            return moment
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


def _moment(payload: _Payload, session: str, cwd: Path | None) -> sdk.Moment | None:
    hook = payload.hook_event_name
    agent = "" if payload.agent_id == MAIN_AGENT else payload.agent_id or ""
    match payload.tool_input:
        case {"command": str(command)} if command and payload.tool_name == SHELL_TOOL:
            run = sdk.ShellRun(command=command, output=_text_in(payload.tool_response))
            return sdk.CommandRan(session=session, cwd=cwd, hook=hook, agent=agent, run=run)
        case {"file_path": str(file)} if file and payload.tool_name in FILE_TOOLS:
            return sdk.FilesUsed(session=session, cwd=cwd, hook=hook, agent=agent, files=(file,))
    return None


def _text_in(response: object) -> str:
    """Trae does not document a response's fields, so none is taken for the exit code."""
    values = response.values() if isinstance(response, dict) else [response]
    return "\n".join(value for value in values if isinstance(value, str))
