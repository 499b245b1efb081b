"""Read commands, edited files, approved plans and the user's decisions from tool calls."""

import re
from collections.abc import Iterable, Iterator

import attrs

from memorax import sdk
from memorax_dsh import events, shell_results

_ASK, _PRESENT_PLAN = "ask_user_question", "exit_plan_mode"
DECIDING_TOOLS = (_ASK, _PRESENT_PLAN)
"""The only tools whose whole arguments and output are read."""
_EDITING_TOOLS = ("edit", "write", "str_replace_editor")
FILE_TOOLS = ("read", *_EDITING_TOOLS)
SHELL_TOOLS = ("bash", "pwsh")
"""The two ends of their output are read."""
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
    output: str | None
    failed: bool
    """A command that exits with an error has not failed as a call, but a refused one has."""

    @classmethod
    def of(cls, finished: events.FinishedCall) -> "Call":
        return cls(finished.name, finished.arguments, finished.text, finished.failed)

    @property
    def _given(self) -> events.Arguments:
        return sdk.shaped(self.arguments, events.Arguments) or events.Arguments()

    @property
    def used_file(self) -> str | None:
        if self.failed or self.name not in FILE_TOOLS:
            return None
        return self._given.file_path or self._given.path

    @property
    def edited_file(self) -> str | None:
        is_edit = self.name in _EDITING_TOOLS and self._given.command != "view"
        return self.used_file if is_edit else None

    @property
    def shell_run(self) -> sdk.ShellRun | None:
        if self.failed or self.name not in SHELL_TOOLS or self.output is None:
            return None
        command = self._given.command
        return shell_results.run_of(command, self.output) if command else None

    @property
    def step(self) -> sdk.ShellRun | sdk.FileEdit | None:
        return sdk.FileEdit(path=path) if (path := self.edited_file) else self.shell_run

    @property
    def approved_plan(self) -> str | None:
        if self.failed or self.name != _PRESENT_PLAN:
            return None
        presented = sdk.shaped(self.arguments, _Presented)
        return presented.plan.strip() if presented else None

    def decisions(self) -> Iterator[str]:
        if self.name == _PRESENT_PLAN and (feedback := _FEEDBACK.match(self.output or "")):
            yield sdk.refusal_of("the plan", feedback[1])
        elif self.name == _ASK:
            asked = sdk.shaped(self.arguments, _Asked) or _Asked(())
            questions = {each.id: each.question for each in asked.questions}
            for answer in (sdk.shaped(self.output, _Answered) or _Answered(())).answers:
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
            case events.FinishedCall():
                yield Call.of(each)
            case _:
                yield each
