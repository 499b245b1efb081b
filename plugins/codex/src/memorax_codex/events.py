"""Read steps from `event_msg` lines: paginated items, and the legacy format's plain events."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import unquote

import attrs

from memorax import sdk
from memorax_codex import prompts, shell_calls, steps


@attrs.frozen
class _Kind:
    type: str = ""


@attrs.frozen
class _Envelope(_Kind):
    turn_id: str | None = None
    item: object = None


@attrs.frozen
class _Part(_Kind):
    text: str | None = None


@attrs.frozen
class _Message:
    content: tuple[_Part, ...] = ()
    message: str | None = None
    text: str | None = None
    phase: str | None = None
    delivery: object = None
    kind: object = None

    def joined(self, separator: str) -> str:
        parts = (part.text or "" for part in self.content if part.type.lower() in ("text", ""))
        return self.message or self.text or separator.join(parts)


@attrs.frozen
class _Attribution:
    turn_trigger: str | None = None


@attrs.frozen
class _Start:
    started_at: object = None
    collaboration_mode_kind: str | None = None
    turn_attribution: _Attribution | None = None


@attrs.frozen
class _End:
    error: object = None
    last_agent_message: str | None = None


@attrs.frozen
class _Change:
    move_path: str | None = None


@attrs.frozen
class _Tool:
    changes: dict[str, _Change] = attrs.field(factory=dict)
    status: object = None
    success: object = None
    output: object = None


@attrs.frozen
class _Action(_Kind):
    path: str | None = None


@attrs.frozen
class _Command:
    id: str | None = None
    call_id: str | None = None
    command: object = None
    cwd: str | None = None
    parsed_cmd: tuple[_Action, ...] = ()
    source: object = None
    status: object = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    stdout: str | None = None
    stderr: str | None = None


@attrs.frozen
class _Goal:
    objective: str


@attrs.frozen
class _GoalUpdate:
    goal: _Goal | None = None


@attrs.frozen
class _Target:
    instructions: str | None = None


@attrs.frozen
class _Finding:
    title: str = ""
    body: str = ""


@attrs.frozen
class _Verdict:
    overall_explanation: str = ""
    findings: tuple[_Finding, ...] = ()


@attrs.frozen
class _Review:
    target: _Target | None = None
    user_facing_hint: str | None = None
    review_output: _Verdict | None = None


@attrs.frozen
class _Rollback:
    num_turns: int


def read(payload: object) -> tuple[steps.Step | None, str | None]:
    """Give the event's step, and the turn that it names."""
    event = sdk.structure(payload, _Envelope)
    native = event.item if event.type == "item_completed" else payload
    reader = _READERS.get(sdk.structure(native, _Kind).type)
    return reader(native) if reader else None, event.turn_id or None


def _start(native: object) -> steps.Step:
    start, at = sdk.structure(native, _Start), None
    if isinstance(start.started_at, int | float):
        with suppress(ValueError, OverflowError, OSError):
            at = datetime.fromtimestamp(start.started_at, UTC)
    trigger = start.turn_attribution.turn_trigger if start.turn_attribution else None
    return steps.Started(at, start.collaboration_mode_kind, trigger)


def _prompt(native: object) -> steps.Step | None:
    message = sdk.structure(native, _Message)
    if message.kind in ("user_instructions", "environment_context"):
        return None
    return steps.Prompted(message.joined("\n"))


def _answer(native: object) -> steps.Step | None:
    message = sdk.structure(native, _Message)
    if message.phase == "commentary" or message.delivery == "async":
        return None
    return steps.Answered(message.joined(""), message.phase)


def _plan(native: object) -> steps.Step:
    return steps.Planned(sdk.structure(native, _Message).joined("").strip())


def _edit(native: object) -> steps.Step | None:
    tool = sdk.structure(native, _Tool)
    if tool.success is True or tool.status == "completed":
        moved = [change.move_path for change in tool.changes.values() if change.move_path]
        return steps.Edited((*tool.changes, *moved))
    return steps.Declined("the edit") if tool.status == "declined" else None


def _command(native: object) -> steps.Step | None:
    ran = sdk.structure(native, _Command)
    if ran.status == "declined":
        return steps.Declined("the command")
    # The user's own `!command`, and a poll of a command that has its own event.
    if ran.source in ("user_shell", "unified_exec_interaction") or ran.exit_code is None:
        return None
    command = shell_calls.command_of(ran.command)
    output = ran.aggregated_output or "\n".join(filter(None, (ran.stdout, ran.stderr)))
    read = (each.path for each in ran.parsed_cmd if each.type == "read" and each.path)
    return steps.Ran(
        ran.call_id or ran.id,
        command,
        shell_calls.run_of(command, output, ran.exit_code),
        tuple(dict.fromkeys(os.path.join(_folder(ran.cwd or ""), path) for path in read)),
    )


def _folder(cwd: str) -> str:
    """Newer versions write a URL, which puts a slash before a Windows drive."""
    url = re.match(r"file://(?:/(?=[A-Za-z]:))?", cwd)
    return unquote(cwd[url.end() :]) if url else cwd


def _delivery(native: object) -> steps.Step | None:
    output = sdk.structure(native, _Tool).output
    task = prompts.delegated_task(output) if isinstance(output, str) else None
    return steps.Delegated(task) if task else None


def _goal(native: object) -> steps.Step | None:
    goal = sdk.structure(native, _GoalUpdate).goal
    return steps.GoalSet(goal.objective) if goal else None


def _review_request(native: object) -> steps.Step:
    review = sdk.structure(native, _Review)
    typed = review.target.instructions if review.target else None
    return steps.ReviewBegan(typed or f"/review {review.user_facing_hint or ''}".strip())


def _review_result(native: object) -> steps.Step:
    if (verdict := sdk.structure(native, _Review).review_output) is None:
        return steps.ReviewEnded(None)
    findings = (f"{finding.title}\n{finding.body}" for finding in verdict.findings)
    return steps.ReviewEnded("\n\n".join((verdict.overall_explanation, *findings)).strip())


def _end(native: object) -> steps.Step:
    end = sdk.structure(native, _End)
    # An answer that reached the output limit is reported as an error, in these words only.
    failed = end.error is not None and "max_output_tokens" not in str(end.error)
    return steps.Ended(failed, end.last_agent_message or "")


_READERS: dict[str, Callable[[object], steps.Step | None]] = {
    "task_started": _start,
    "turn_started": _start,
    "UserMessage": _prompt,
    "user_message": _prompt,
    "AgentMessage": _answer,
    "agent_message": _answer,
    "Plan": _plan,
    "FileChange": _edit,
    "patch_apply_end": _edit,
    "CommandExecution": _command,
    "exec_command_end": _command,
    "FunctionCallOutput": _delivery,
    "thread_goal_updated": _goal,
    "EnteredReviewMode": _review_request,
    "entered_review_mode": _review_request,
    "ExitedReviewMode": _review_result,
    "exited_review_mode": _review_result,
    "HookPrompt": lambda _: steps.SentBack(),
    "task_complete": _end,
    "turn_complete": _end,
    "turn_aborted": lambda _: steps.Ended(failed=True),
    "thread_rolled_back": lambda native: steps.RolledBack(
        sdk.structure(native, _Rollback).num_turns
    ),
}
