"""The lines of a session's `events.jsonl` that matter to a turn."""

from datetime import datetime

import attrs

from memorax import sdk


@attrs.frozen(kw_only=True)
class Context:
    cwd: str | None = None


@attrs.frozen(kw_only=True)
class Start:
    session: str = attrs.field(alias="sessionId")
    version: str = attrs.field(default="", alias="copilotVersion")
    context: Context = Context()


@attrs.frozen(kw_only=True)
class SystemPrompt:
    content: str

    @property
    def is_headless(self) -> bool:
        """Only its opening counts: the user's own instructions come further down."""
        return "You are running in non-interactive mode" in self.content[:500]


@attrs.frozen(kw_only=True)
class Prompt:
    content: str
    interaction: str | None = attrs.field(default=None, alias="interactionId")
    delivery: str = "idle"
    source: str | None = None
    attachments: tuple[object, ...] | None = None

    @property
    def is_typed(self) -> bool:
        """Autopilot, skills, schedules and other agents name themselves as the source."""
        return self.source in (None, "user")


@attrs.frozen(kw_only=True)
class StepStart:
    """Copilot calls each request to the model a turn."""

    interaction: str | None = attrs.field(default=None, alias="interactionId")


@attrs.frozen
class StepEnd:
    pass


@attrs.frozen(kw_only=True)
class Usage:
    finish: str | None = attrs.field(default=None, alias="finishReason")


@attrs.frozen(kw_only=True)
class StepUsage:
    usage: Usage = Usage()


@attrs.frozen(kw_only=True)
class Call:
    id: str = attrs.field(alias="toolCallId")
    name: str
    arguments: object = None


@attrs.frozen(kw_only=True)
class Response:
    content: str | None = None
    calls: tuple[Call, ...] | None = attrs.field(default=None, alias="toolRequests")
    phase: str | None = None


@attrs.frozen(kw_only=True)
class Output:
    content: str = ""


@attrs.frozen(kw_only=True)
class Edited:
    path: str


@attrs.frozen(kw_only=True)
class Result:
    call: str = attrs.field(alias="toolCallId")
    output: Output | None = attrs.field(default=None, alias="result")
    edits: tuple[Edited, ...] = attrs.field(default=(), alias="fileEdits")


@attrs.frozen(kw_only=True)
class Verdict:
    feedback: str | None = None


@attrs.frozen(kw_only=True)
class Permission:
    call: str = attrs.field(default="", alias="toolCallId")
    verdict: Verdict = attrs.field(alias="result")


@attrs.frozen(kw_only=True)
class Choice:
    """What the user said to a question or to a plan."""

    question: str = attrs.field(default="", alias="message")
    answers: object = attrs.field(default=None, alias="content")
    form: object = attrs.field(default=None, alias="requestedSchema")
    summary: str = ""
    plan: str | None = attrs.field(default=None, alias="planContent")
    approved: bool | None = None
    feedback: str | None = None


@attrs.frozen(kw_only=True)
class Decision:
    response: Choice


@attrs.frozen(kw_only=True)
class TaskDone:
    """Autopilot's answer."""

    summary: str = ""
    success: bool = True


@attrs.frozen(kw_only=True)
class Task:
    shell: str = attrs.field(default="", alias="shellId")
    agent: str = attrs.field(default="", alias="agentId")


@attrs.frozen(kw_only=True)
class Report:
    """Background work has ended."""

    task: Task = attrs.field(default=Task(), alias="kind")


@attrs.frozen(kw_only=True)
class HookOutput:
    decision: str | None = None
    reason: str | None = None


@attrs.frozen(kw_only=True)
class HookEnd:
    hook: str = attrs.field(default="", alias="hookType")
    output: object = None

    @property
    def follow_up(self) -> str | None:
        """Give the words with which a stop hook sends the agent back to work."""
        said = sdk.shaped(self.output, HookOutput) if self.hook == "agentStop" else None
        return said.reason if said and said.decision == "block" else None


@attrs.frozen(kw_only=True)
class Info:
    kind: str = attrs.field(default="", alias="infoType")


@attrs.frozen
class Abort:
    pass


@attrs.frozen
class Failure:
    pass


_KINDS: dict[str, type] = {
    "session.start": Start,
    "system.message": SystemPrompt,
    "user.message": Prompt,
    "assistant.turn_start": StepStart,
    "assistant.turn_end": StepEnd,
    "session.usage_record": StepUsage,
    "assistant.message": Response,
    "tool.execution_complete": Result,
    "permission.completed": Permission,
    "human_response.recorded": Decision,
    "session.task_complete": TaskDone,
    "system.notification": Report,
    "hook.end": HookEnd,
    "session.info": Info,
    "abort": Abort,
    "session.error": Failure,
}


@attrs.frozen(kw_only=True)
class Record:
    kind: str = attrs.field(alias="type")
    data: object = None
    """One of the classes above, or None for a kind that is of no use."""
    id: str = ""
    at: datetime | None = attrs.field(default=None, alias="timestamp")
    parent: str | None = attrs.field(default=None, alias="parentId")
    agent: str | None = attrs.field(default=None, alias="agentId")


DAMAGED = Record(type="")


def parse(line: bytes) -> Record:
    try:
        record = sdk.parse_json(line, Record)
        kind = _KINDS.get(record.kind)
        return attrs.evolve(record, data=sdk.structure(record.data, kind) if kind else None)
    except sdk.Unreadable:
        return DAMAGED
