"""Decode hook payloads. They do not name their event, so their fields have to tell it."""

import re
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_copilot import tools

# Copilot sends these through the prompt hook too, and only their text tells. Whoever types one
# loses a recall.
_SENT_BY_CLIENT = ("<system_notification>", "You have not yet marked the task as complete")
_PLAN_REQUEST = re.compile(r"\[\[PLAN\]\] (?:I want to create an impl.*?My request: )?", re.DOTALL)
# Hooks registered under Claude Code's event names get its tool names, and keys in snake case.
_TOOL_NAMES = {"Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit"}


@attrs.frozen(kw_only=True)
class _Result:
    result_type: str = ""
    text_result_for_llm: str = ""


@attrs.frozen(kw_only=True)
class _Payload:
    timestamp: datetime
    session_id: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    agent_id: str | None = None
    agent_name: str | None = None
    parent_agent_id: str | None = None
    source: str | None = None
    prompt: str | None = None
    tool_name: str | None = None
    tool_args: object = None
    tool_input: object = None
    tool_result: _Result | None = None
    stop_reason: str | None = None
    trigger: str | None = None
    reason: str | None = None


def decode(raw: bytes, home: Path) -> sdk.Event | sdk.Moment | sdk.Skipped:
    payload = sdk.structure(_in_snake_case(sdk.parse_json(raw, object)), _Payload)
    if not (session := payload.session_id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    cwd, at = Path(payload.cwd) if payload.cwd else None, payload.timestamp
    if moment := _moment(payload, session, cwd):
        return moment
    if payload.agent_id:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    record = Path(payload.transcript_path or home / "session-state" / session / "events.jsonl")
    match payload:
        case _Payload(prompt=str(prompt)) if not prompt.startswith(_SENT_BY_CLIENT):
            typed = prompt[plan.end() :] if (plan := _PLAN_REQUEST.match(prompt)) else prompt
            return sdk.PromptSubmitted(
                session=session, cwd=cwd, at=at, prompt=typed, turn=at.isoformat(), record=record
            )
        case _Payload(stop_reason=str()):
            return sdk.TurnEnded(session=session, cwd=cwd, at=at, record=record)
        case _Payload(trigger=str()):
            return sdk.ContextCleared(session=session, cwd=cwd, at=at)
        # The brief goes with the prompt: what this hook says is gone after a resume.
        case _Payload(source=str()):
            return sdk.SessionStarted(session=session, cwd=cwd, at=at)
        case _Payload(reason=str()):
            return sdk.SessionEnded(session=session, cwd=cwd, at=at)
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def _moment(payload: _Payload, session: str, cwd: Path | None) -> sdk.Moment | None:
    session, agent = payload.parent_agent_id or session, payload.agent_id or ""
    if payload.agent_name and not payload.stop_reason:
        return sdk.SubagentStarted(session=session, cwd=cwd, hook="subagentStart", agent=agent)
    if not (payload.tool_name and (result := payload.tool_result)):
        return None
    hook, tool = "postToolUse", _TOOL_NAMES.get(payload.tool_name, payload.tool_name)
    given = tools.Arguments.of(payload.tool_args or payload.tool_input)
    run = tools.shell_run(given.command, result.text_result_for_llm)
    if tool in tools.SHELL_TOOLS and run:
        return sdk.CommandRan(session=session, cwd=cwd, hook=hook, agent=agent, run=run)
    if tool in tools.FILE_TOOLS and result.result_type == "success" and given.files:
        return sdk.FilesUsed(session=session, cwd=cwd, hook=hook, agent=agent, files=given.files)
    return None


def _in_snake_case(value: object, depth: int = 2) -> object:
    if not (depth and isinstance(value, dict)):
        return value
    return {
        re.sub("(?=[A-Z])", "_", key).lower(): _in_snake_case(member, depth - 1)
        for key, member in value.items()
    }
