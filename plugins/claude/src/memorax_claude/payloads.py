"""Decode Claude Code's hook payloads into events and moments."""

from pathlib import Path

import attrs

from memorax import sdk
from memorax_claude import prompts, stand_ins, tool_calls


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
    tool_name: str | None = None
    tool_input: object = None
    tool_response: object = None
    error: object = None
    is_interrupt: bool | None = None
    cursor_version: object = None


def decode(raw: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    if payload.cursor_version is not None:
        # Cursor runs the hooks in Claude Code's settings too. Its turns are for its own plugin.
        return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    if not (session := payload.session_id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    record = Path(payload.transcript_path or "")
    if record.name in ("", "events.jsonl"):
        # So do Trae, which has no transcript, and Copilot CLI, which gives all theirs one name.
        return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    cwd, hook = Path(payload.cwd) if payload.cwd else None, payload.hook_event_name
    if hook in ("PostToolUse", "PostToolUseFailure", "SubagentStart"):
        return _moment(payload, session, cwd) or sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    if payload.agent_id:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    prompt = prompts.without_context(payload.prompt or "")
    match hook:
        case "SessionStart" if payload.source == "compact":
            return sdk.ContextCleared(session=session, cwd=cwd, hook=hook)
        case "SessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd, hook=hook)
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
                abandoned=hook == "StopFailure",
            )
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def _moment(payload: _Payload, session: str, cwd: Path | None) -> sdk.Moment | None:
    hook, agent, tool = payload.hook_event_name, payload.agent_id or "", payload.tool_name or ""
    if hook == "SubagentStart":
        return sdk.SubagentStarted(session=session, cwd=cwd, hook=hook, agent=agent)
    has_failed = hook == "PostToolUseFailure"
    if tool in tool_calls.FILE_TOOLS:
        if has_failed or not (file := tool_calls.file_of(payload.tool_input)):
            return None
        return sdk.FilesUsed(session=session, cwd=cwd, hook=hook, agent=agent, files=(file,))
    output = str(payload.error or "") if has_failed else _streams(payload.tool_response)
    run = tool_calls.shell_run(tool, payload.tool_input, output, has_failed)
    if not run or payload.is_interrupt:
        return None
    return sdk.CommandRan(session=session, cwd=cwd, hook=hook, agent=agent, run=run)


def _streams(response: object) -> str:
    streams = [response.get("stdout"), response.get("stderr")] if isinstance(response, dict) else []
    return "\n".join(stream for stream in streams if isinstance(stream, str))
