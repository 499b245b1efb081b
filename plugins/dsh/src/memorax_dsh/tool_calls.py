"""What tool calls tell of a turn: the edited files, the user's decisions and the plan."""

import re
from collections.abc import Iterable, Iterator

import attrs

from memorax import sdk
from memorax_dsh import events

_ASK, _PRESENT_PLAN = "ask_user_question", "exit_plan_mode"
DECIDING_TOOLS = (_ASK, _PRESENT_PLAN)
"""The only tools whose whole arguments and output are read."""
_EDITING_TOOLS = ("edit", "write", "str_replace_editor")
_FEEDBACK = re.compile(r"(?:Error: )?The user chose to keep planning; their feedback:(.*\S)", re.S)


@attrs.frozen
class _Question:
    id: str
    question: str


@attrs.frozen
class _Answer:
    id: str
    selected: tuple[str, ...] = ()
    custom: str = ""


@attrs.frozen
class _Asked:
    questions: tuple[_Question, ...]


@attrs.frozen
class _Answered:
    answers: tuple[_Answer, ...]


@attrs.frozen
class _Presented:
    plan: str


@attrs.frozen
class Call:
    """A call that has its result."""

    name: str
    arguments: object
    output: str
    failed: bool

    @property
    def edited_file(self) -> str | None:
        if self.failed or self.name not in _EDITING_TOOLS:
            return None
        edit = events.shaped(self.arguments, events.EditArguments)
        return edit.file_path or edit.path if edit and edit.command != "view" else None

    @property
    def approved_plan(self) -> str | None:
        if self.failed or self.name != _PRESENT_PLAN:
            return None
        presented = events.shaped(self.arguments, _Presented)
        return presented.plan.strip() if presented else None

    def decisions(self) -> Iterator[str]:
        if self.name == _PRESENT_PLAN and (feedback := _FEEDBACK.match(self.output)):
            yield sdk.refusal_of("the plan", feedback[1])
        elif self.name == _ASK:
            asked = events.shaped(self.arguments, _Asked) or _Asked(())
            questions = {each.id: each.question for each in asked.questions}
            for answer in (events.shaped(self.output, _Answered) or _Answered(())).answers:
                words = ", ".join(filter(str.strip, (*answer.selected, answer.custom)))
                if words and answer.id in questions:
                    yield sdk.answer_to(questions[answer.id], words)


def paired(data: Iterable[object]) -> Iterator[object]:
    """Put a `Call` in the place of each result, and leave all else as it is."""
    waiting: dict[str, events.ToolCall] = {}
    for each in data:
        match each:
            case events.ToolCall():
                waiting[each.call_id] = each
            case events.ToolResult(result) if call := waiting.pop(result.source.call_id, None):
                yield Call(call.name, call.arguments, result.text, result.failed)
            case events.CodeDispatch():
                yield Call(each.name, each.arguments, each.text, each.failed)
            case _:
                yield each
