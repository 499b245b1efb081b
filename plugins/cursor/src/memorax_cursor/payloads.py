"""Decode Cursor's hook payloads into events and moments. `user_email` is never read."""

import re
from pathlib import Path

import attrs

from memorax import sdk

_SILENT_FAILURE = re.compile(r"Command failed with exit code (\d{1,10})")
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")  # a root may be the path of a file URI


@attrs.frozen(kw_only=True)
class _Payload:
    hook_event_name: str
    conversation_id: str | None = None
    parent_conversation_id: str | None = None
    generation_id: str | None = None
    workspace_roots: list[str] | None = None
    transcript_path: str | None = None
    prompt: str | None = None
    text: str | None = None
    status: str | None = None
    loop_count: int | None = None
    file_path: str | None = None
    command: str | None = None
    output: str | None = None
    tool_name: str | None = None
    tool_input: object = None
    tool_output: object = None
    error_message: str | None = None
    failure_type: str | None = None
    is_interrupt: bool | None = None

    @property
    def is_subagents(self) -> bool:
        folders = re.split(r"[/\\]", self.transcript_path or "")[-2:-1]
        return bool(self.parent_conversation_id) or folders == ["subagents"]


@attrs.frozen
class _ShellOutput:
    output: str = ""
    exit_code: int | None = attrs.field(default=None, alias="exitCode")


def decode(raw: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    payload = sdk.parse_json(raw, _Payload)
    if not (session := payload.conversation_id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    if payload.is_subagents:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    # Hooks run in ~/.cursor, and a tool's `cwd` is only that of its command.
    roots = (
        Path(_SLASH_BEFORE_DRIVE.sub("", root)) for root in payload.workspace_roots or () if root
    )
    cwd = next(roots, None)
    found = _event(payload, session, cwd) or _moment(payload, session, cwd)
    return found or sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def _event(payload: _Payload, session: str, cwd: Path | None) -> sdk.Event | None:
    hook, turn = payload.hook_event_name, payload.generation_id or ""
    match hook:
        case "sessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd, hook=hook)
        case "sessionEnd":
            return sdk.SessionEnded(session=session, cwd=cwd)
        case "preCompact":
            return sdk.ContextCleared(session=session, cwd=cwd)
        case "beforeSubmitPrompt":
            # A blank one counts too, or its answer would be paired with the prompt before it.
            prompt = (payload.prompt or "").strip()
            turn = turn or sdk.digest(prompt)
            return sdk.PromptSubmitted(
                session=session, cwd=cwd, hook=hook, prompt=prompt, turn=turn
            )
        case "afterAgentResponse" if answer := (payload.text or "").strip():
            return sdk.TurnProgressed(session=session, cwd=cwd, turn=turn, answer=answer)
        case "afterFileEdit" if file := payload.file_path:
            edit = sdk.FileEdit(path=file)
            return sdk.TurnProgressed(
                session=session, cwd=cwd, turn=turn, files=(file,), steps=(edit,)
            )
        case "afterShellExecution" if payload.command:
            # No exit code. The tool hooks have one, but they are moments, which are never kept.
            run = sdk.ShellRun(command=payload.command, output=payload.output or "")
            return sdk.TurnProgressed(session=session, cwd=cwd, turn=turn, steps=(run,))
        case "stop":
            return sdk.TurnEnded(
                session=session,
                cwd=cwd,
                turn=turn,
                revises=bool(payload.loop_count),
                abandoned=payload.status != "completed",
            )
    return None


def _moment(payload: _Payload, session: str, cwd: Path | None) -> sdk.Moment | None:
    hook = payload.hook_event_name
    match hook, payload.tool_name, payload.tool_input:
        case "postToolUse", "Read" | "Write", {"file_path": str(file)} if file:
            return sdk.FilesUsed(session=session, cwd=cwd, hook=hook, files=(file,))
        case "postToolUse" | "postToolUseFailure", "Shell", {"command": str(command)} if command:
            if run := _shell_run(payload, command):
                return sdk.CommandRan(session=session, cwd=cwd, hook=hook, run=run)
    return None


def _shell_run(payload: _Payload, command: str) -> sdk.ShellRun | None:
    if payload.hook_event_name == "postToolUse":
        result = sdk.shaped(payload.tool_output, _ShellOutput) or _ShellOutput()
        return sdk.ShellRun(command=command, output=result.output, exit_code=result.exit_code)
    if payload.is_interrupt or payload.failure_type in ("timeout", "permission_denied"):
        return None
    if silent := _SILENT_FAILURE.fullmatch(message := payload.error_message or ""):
        return sdk.ShellRun(command=command, exit_code=int(silent[1]))
    return sdk.ShellRun(command=command, output=message, exit_code=1)  # only "not 0" is told
