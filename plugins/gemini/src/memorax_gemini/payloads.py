"""Decode hook payloads into events and moments."""

import itertools
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_gemini import prompts, records
from memorax_gemini.capture import Clue, size_of
from memorax_gemini.tool_calls import FILE_TOOLS, SHELL, Arguments, shell_run

_IRRELEVANT = sdk.Skipped(sdk.SkipReason.IRRELEVANT)
_COMPRESSED = "Context compressed from "
_ENTRIES_OF_ONE_REQUEST = 16


@attrs.frozen(kw_only=True)
class _ToolResponse:
    content: object = attrs.field(default=None, alias="llmContent")
    error: object = None


@attrs.frozen(kw_only=True)
class _Payload:
    hook_event_name: str
    timestamp: datetime
    session_id: str | None = None
    transcript_path: str | None = None
    cwd: str | None = None
    prompt: str = ""
    trigger: str = ""
    tool_name: str = ""
    tool_input: object = None
    tool_response: _ToolResponse = _ToolResponse()


def decode(raw: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    if not (session := payload.session_id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    cwd = Path(payload.cwd) if payload.cwd else None
    record = Path(payload.transcript_path) if payload.transcript_path else None
    at = payload.timestamp.astimezone()
    match payload.hook_event_name:
        # The brief goes with a prompt. Under `-p`, text given here is glued in front of the
        # prompt, and a resume then drops both.
        case "SessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd)
        case "BeforeAgent" if not prompts.is_from_client(payload.prompt):
            words = prompts.words(payload.prompt)
            return sdk.PromptSubmitted(
                session=session,
                cwd=cwd,
                prompt=words,
                turn=at.isoformat(),
                record=record,
                clue=str(Clue(at=at, digest=sdk.digest(words))),
            )
        case "AfterAgent":
            clue = Clue(at=at, size=size_of(record) if record else 0)
            return sdk.TurnEnded(session=session, cwd=cwd, record=record, clue=str(clue))
        # After a tool's error, what a hook says reaches no model.
        case "AfterTool" if not payload.tool_response.error:
            return _moment(payload, session, cwd)
        case "PreCompress" if payload.trigger == "manual":
            return sdk.ContextCleared(session=session, cwd=cwd)
        case "PreCompress" if record and (compressed_at := _last_compression(record)):
            return sdk.ContextCleared(session=session, cwd=cwd, at=compressed_at)
        case "SessionEnd":
            return sdk.SessionEnded(session=session, cwd=cwd)
    return _IRRELEVANT


def _moment(payload: _Payload, session: str, cwd: Path | None) -> sdk.Moment | sdk.Skipped:
    hook, given = payload.hook_event_name, Arguments.of(payload.tool_input)
    if payload.tool_name in FILE_TOOLS and given.file_path:
        return sdk.FilesUsed(session=session, cwd=cwd, hook=hook, files=(given.file_path,))
    result = records.Content.of(payload.tool_response.content).text
    if payload.tool_name == SHELL and (run := shell_run(given.command, result)):
        return sdk.CommandRan(session=session, cwd=cwd, hook=hook, run=run)
    return _IRRELEVANT


def _last_compression(record: Path) -> datetime | None:
    """PreCompress runs before every request and no hook after one, so the next has to look back."""
    if not size_of(record):
        return None
    for entry in itertools.islice(records.backward(record), _ENTRIES_OF_ONE_REQUEST):
        match entry:
            case records.Message(type="info") if entry.text.startswith(_COMPRESSED):
                return entry.timestamp
    return None
