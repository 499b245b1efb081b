"""Decode hook payloads into events and moments."""

from pathlib import Path

import attrs

from memorax import sdk
from memorax_codebuddy.clues import Clue
from memorax_codebuddy.records import TASK_REPORT, is_subagent_transcript
from memorax_codebuddy.shell_results import SHELL_TOOLS, Outcome, run_of
from memorax_codebuddy.tool_calls import FILE_TOOLS, named_files

# The client sends these through the prompt hook too, and only their text tells. Whoever types
# one loses a recall.
_SENT_BY_CLIENT = (TASK_REPORT, "Stop hook feedback:")


@attrs.frozen(kw_only=True)
class _Payload:
    hook_event_name: str
    session_id: str | None = None
    transcript_path: str | None = None
    cwd: str | None = None
    generation_id: str | None = None
    agent_id: str | None = None
    source: str | None = None
    prompt: str | None = None
    is_internal_continuation: bool | None = None
    last_assistant_message: str | None = None
    tool_name: str | None = None
    tool_input: object = None
    tool_response: object = None


def decode(raw: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    if not (session := payload.session_id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    if not payload.transcript_path:
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    transcript = Path(payload.transcript_path)
    cwd = Path(payload.cwd) if payload.cwd else None
    if payload.hook_event_name == "PostToolUse":
        return _moment(payload, session, cwd) or sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    if payload.agent_id or is_subagent_transcript(transcript):
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    prompt = payload.prompt or ""
    is_typed = not (payload.is_internal_continuation or prompt.startswith(_SENT_BY_CLIENT))
    match payload.hook_event_name:
        # The brief goes with a prompt: a session's start may run beside the first one.
        case "SessionStart" if payload.source in ("compact", "clear"):
            return sdk.ContextCleared(session=session, cwd=cwd)
        # The first prompt may set this off after its own hook, and its turn must stay open.
        case "SessionStart" if not payload.generation_id:
            return sdk.SessionStarted(session=session, cwd=cwd)
        case "UserPromptSubmit" if is_typed:
            clue = str(Clue.take(transcript, prompt))
            return sdk.PromptSubmitted(
                session=session,
                cwd=cwd,
                prompt=prompt,
                clue=clue,
                turn=payload.generation_id or clue,
                record=transcript,
            )
        case "Stop":
            clue = str(Clue.take(transcript, payload.last_assistant_message or ""))
            return sdk.TurnEnded(session=session, cwd=cwd, record=transcript, clue=clue)
        case "SessionEnd":
            return sdk.SessionEnded(session=session, cwd=cwd)
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def _moment(payload: _Payload, session: str, cwd: Path | None) -> sdk.Moment | None:
    hook, agent = payload.hook_event_name, payload.agent_id or ""
    outcome = Outcome.of(payload.tool_response)
    tool, given = payload.tool_name, payload.tool_input
    # The payload of a command that exits with 0 holds none of its output.
    if tool in SHELL_TOOLS and (run := run_of(given, outcome.error, outcome)):
        return sdk.CommandRan(session=session, cwd=cwd, hook=hook, agent=agent, run=run)
    if tool in FILE_TOOLS and not outcome.is_error and (files := tuple(named_files(given))):
        return sdk.FilesUsed(session=session, cwd=cwd, hook=hook, agent=agent, files=files)
    return None
