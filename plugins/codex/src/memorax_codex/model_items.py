"""Read steps from `response_item` lines, the model's side of a transcript.

These lines pass off instructions, shell output and compaction summaries as the user's and the
assistant's words, so their messages are no source of conversation where there are events.
"""

import re
from contextlib import suppress

import attrs

from memorax import sdk
from memorax_codex import prompts, shell_calls, steps

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_PLAN = re.compile(r"^<proposed_plan>$(.*?)^</proposed_plan>", re.DOTALL | re.MULTILINE)
_GOAL_CONTEXT = ('<codex_internal_context source="goal">', "<goal_context>")
_OBJECTIVE = re.compile(r"<((?:untrusted_)?objective)>(.*?)</\1>", re.DOTALL)
_CONTEXT = ("<environment_context>", "<user_instructions>")
_PATCH_REPORT = re.compile(
    r"(?:Exit code: 0\n.*\nOutput:\n)?Success\. Updated the following files:\n((?:[AMD] .+\n?)+)"
)


@attrs.frozen
class _Kind:
    type: str = ""


@attrs.frozen
class _Part:
    text: str | None = None


@attrs.frozen
class _Metadata:
    content_item_kinds: tuple[str, ...] | None = None


@attrs.frozen
class _Message:
    role: str = ""
    content: tuple[_Part, ...] = ()
    metadata: _Metadata | None = attrs.field(
        alias="internal_chat_message_metadata_passthrough", default=None
    )

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content if part.text)


@attrs.frozen
class _Call:
    call_id: str | None = None
    name: str | None = None
    arguments: object = None
    input: object = None
    action: object = None
    output: object = None


@attrs.frozen
class _Question:
    id: str = ""
    question: str = ""
    answer: str = ""
    is_secret: bool = attrs.field(alias="isSecret", default=False)


@attrs.frozen
class _Questions:
    questions: tuple[_Question, ...]
    call_id: str | None = None


@attrs.frozen
class _Choices:
    answers: tuple[str, ...] = ()


@attrs.frozen
class _Result:
    answers: dict[str, _Choices] = attrs.field(factory=dict)
    output: str = ""


def read(payload: object) -> steps.Step | None:
    kind = sdk.structure(payload, _Kind).type
    if kind == "message":
        return _aside(sdk.structure(payload, _Message))
    if kind in _CALLS:
        return _call(sdk.structure(payload, _Call))
    if kind in _OUTPUTS:
        return _output(sdk.structure(payload, _Call))
    if kind == "verified_answer":
        note = sdk.structure(payload, _Questions)
        # The lines after a question describe the options that were chosen.
        answers = {q.question.partition("\n")[0]: _typed(q.answer) for q in note.questions}
        return steps.Verified(note.call_id, answers)
    return None


def read_bare(item: object) -> steps.Step | None:
    """Read a line of the earliest versions, which write no events."""
    if sdk.structure(item, _Kind).type != "message":
        return read(item)
    message = sdk.structure(item, _Message)
    if message.role == "assistant":
        return steps.Answered(message.text, None)
    is_typed = message.role == "user" and not message.text.startswith(_CONTEXT)
    return steps.Prompted(message.text) if is_typed else None


def _aside(message: _Message) -> steps.Step | None:
    text = message.text
    if message.role == "assistant":
        plan = _PLAN.search(text)
        return steps.Repeated(steps.Planned(plan[1].strip())) if plan else None
    if message.metadata and "user.text" in (message.metadata.content_item_kinds or ()):
        return steps.Repeated(steps.Prompted(text))
    if text.startswith("<hook_prompt "):
        return steps.SentBack()
    if text.startswith(_GOAL_CONTEXT):
        objective = _OBJECTIVE.search(text)
        return steps.GoalPursued(prompts.unescaped(objective[2]) if objective else "")
    return None


def _call(call: _Call) -> steps.Step:
    if call.name == "request_user_input" and isinstance(call.arguments, str):
        # The model wrote the arguments, so they may be anything.
        with suppress(sdk.Unreadable):
            asked = sdk.parse_json(call.arguments, _Questions).questions
            return steps.Called(call.call_id, {q.id: q.question for q in asked if not q.is_secret})
    tool = "shell" if call.action else call.name
    given = call.action or call.arguments or call.input
    return steps.Called(call.call_id, shell=shell_calls.read(tool, given))


def _output(call: _Call) -> steps.Step | None:
    text = call.output if isinstance(call.output, str) else ""
    if isinstance(call.output, list):
        text = "".join(part.text or "" for part in sdk.structure(call.output, list[_Part]))
    # An output that answers no call is a message from Codex itself.
    if not call.call_id:
        if call.name == "goal_objective":
            return steps.GoalPursued(text)
        task = prompts.delegated_task(text)
        return steps.Delegated(task) if task else None
    returned = steps.Returned(call.call_id, text)
    if text.startswith("{"):
        with suppress(sdk.Unreadable):
            result = sdk.parse_json(text, _Result)
            if result.answers:
                given = {id_: _typed("\n".join(c.answers)) for id_, c in result.answers.items()}
                return steps.Replied(call.call_id, given)
            text = result.output
    report = _PATCH_REPORT.match(text)
    return steps.Patched(tuple(line[2:] for line in report[1].splitlines())) if report else returned


def _typed(answer: str) -> str:
    return re.sub(r"(?m)^user_note: ", "", answer)
