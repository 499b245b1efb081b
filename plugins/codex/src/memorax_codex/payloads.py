"""Decode Codex's hook payloads into events and moments."""

import os
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codex import moments, prompts

TIMEOUTS = {
    "SessionStart": 10,
    "UserPromptSubmit": 10,
    "PostToolUse": 10,
    "SubagentStart": 10,
    "Stop": 10,
    "Interrupt": 3,
    "SessionEnd": 3,
}
"""The events to hook, and the seconds that each may take.

The default of 600 would let a stuck hook hold the user's prompt for that long. Codex allows the
last two no more than 3, and would trust them only under the hash of that number.
"""
MATCHERS = {"PostToolUse": f"{moments.SHELL_TOOL}|{moments.PATCH_TOOL}"}
_MOMENTS = ("PostToolUse", "SubagentStart")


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
    tool_name: str | None = None
    tool_use_id: str | None = None
    tool_input: object = None
    tool_response: object = None


def decode(home: Path, payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    hook = sdk.parse_json(payload, _Payload)
    # A subagent's hooks carry the session id of its parent.
    if hook.agent_id and hook.hook_event_name not in _MOMENTS:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    if hook.hook_event_name not in TIMEOUTS:
        return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    if not (session := (hook.session_id or "").strip()):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    cwd = Path(hook.cwd) if hook.cwd else None
    record = Path(hook.transcript_path) if hook.transcript_path else None
    if cwd and not record and _is_memory_folder(home, cwd):
        return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    match name := hook.hook_event_name:
        case "PostToolUse" | "SubagentStart":
            return _moment(hook, session, cwd, record) or sdk.Skipped(sdk.SkipReason.IRRELEVANT)
        case "SessionStart" if hook.source == "compact":
            return sdk.ContextCleared(session=session, cwd=cwd, hook=name)
        case "SessionStart":
            return sdk.SessionStarted(session=session, cwd=cwd, hook=name)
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
                abandoned=name == "Interrupt",
            )
        case _:
            return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)


def _moment(
    hook: _Payload, session: str, cwd: Path | None, record: Path | None
) -> sdk.Moment | None:
    name, agent = hook.hook_event_name, hook.agent_id or ""
    if name == "SubagentStart":
        return sdk.SubagentStarted(session=session, cwd=cwd, hook=name, agent=agent)
    if hook.tool_name == moments.PATCH_TOOL and (files := moments.patched_files(hook.tool_input)):
        return sdk.FilesUsed(session=session, cwd=cwd, hook=name, agent=agent, files=files)
    if hook.tool_name != moments.SHELL_TOOL:
        return None
    run, files = moments.command_run(hook.tool_input, hook.tool_response, record, hook.tool_use_id)
    if run is None:
        return None
    return sdk.CommandRan(session=session, cwd=cwd, hook=name, agent=agent, run=run, files=files)


def _is_memory_folder(home: Path, cwd: Path) -> bool:
    """Codex's memory writer works there, and what it is told could end up in Codex's memory."""
    # The backend may not know the `CODEX_HOME` of this Codex, but that home has its hooks.
    homes = (folder.parent for folder in (cwd, *cwd.parents) if folder.name == "memories")
    return any(each == home or os.path.isfile(each / "hooks.json") for each in homes)
