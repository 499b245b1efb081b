"""Read commands, edited files, approved plans and the user's decisions from tool calls."""

import re
from typing import TypeVar

import attrs

from memorax import sdk
from memorax_claude.prompts import without_context
from memorax_claude.records import Block, User, blocks_of, texts

_T = TypeVar("_T")
_EDITING_TOOLS = {"Edit", "MultiEdit", "NotebookEdit", "Write"}
FILE_TOOLS = ("Read", *sorted(_EDITING_TOOLS))
SHELL_TOOLS = ("Bash", "PowerShell")
_EXIT_CODE = re.compile(r"(?:Error: )?(?:Exit code|Command failed with exit code) (-?\d{1,10})\s*")
_PLAN_TOOL, _QUESTION_TOOL = "ExitPlanMode", "AskUserQuestion"
_REASON = re.compile(
    r"(?:The user doesn't want to |Permission for this tool use was denied)[^\n]*?"
    r"the user (?:said|provided the following reason for the rejection):"
    r"(.*?)(?:\n\nNote: The user's next message.*)?\Z",
    re.DOTALL | re.IGNORECASE,
)
_APPROVED_PLAN = re.compile(r"^## Approved Plan[^\n]*\n(.*)", re.DOTALL | re.MULTILINE)
_ANSWER = re.compile(r'"([^"]+)"="(.*?)"(?=, "|\. |\.?\Z| (?:user )?notes:)', re.DOTALL)


@attrs.frozen(kw_only=True)
class _Edit:
    file_path: str | None = None
    notebook_path: str | None = None
    path: str | None = None


@attrs.frozen(kw_only=True)
class _Shell:
    command: str = ""
    run_in_background: object = False


@attrs.frozen(kw_only=True)
class _Plan:
    plan: str | None = None


@attrs.frozen(kw_only=True)
class _Annotation:
    notes: str | None = None


@attrs.frozen(kw_only=True)
class _Answers:
    answers: dict[str, object] = attrs.field(factory=dict)
    annotations: dict[str, _Annotation] = attrs.field(factory=dict)


@attrs.frozen
class ToolCall:
    call: Block
    result: Block
    record: User

    @property
    def edited_file(self) -> str | None:
        if self.call.name not in _EDITING_TOOLS or self.result.is_error:
            return None
        return file_of(self.call.input)

    @property
    def read_path(self) -> str | None:
        if self.call.name not in ("Read", "Grep", "Glob"):
            return None
        return file_of(self.call.input) or _read(self.call.input, _Edit).path

    @property
    def step(self) -> sdk.ShellRun | sdk.FileEdit | None:
        if path := self.edited_file:
            return sdk.FileEdit(path=path)
        return shell_run(self.call.name, self.call.input, self._output, bool(self.result.is_error))

    @property
    def approved_plan(self) -> str | None:
        if self.call.name != _PLAN_TOOL or self.result.is_error:
            return None
        # The result comes first, since the user may have edited the plan.
        quoted = _APPROVED_PLAN.search(self._output)
        approved = _read(self.record.details, _Plan).plan or (quoted and quoted[1])
        return approved or _read(self.call.input, _Plan).plan

    @property
    def users_words(self) -> list[str]:
        if self.result.is_error:
            return self._refusal()
        if self.call.name == _QUESTION_TOOL:
            return self._answers()
        # Text beside a result was typed with the approval, except for the client's "Tool loaded."
        return [] if self.call.name == "ToolSearch" else self.record.words

    @property
    def _output(self) -> str:
        content = self.result.content
        return "\n".join(texts(blocks_of(content))) if isinstance(content, str | list) else ""

    def _refusal(self) -> list[str]:
        found = _REASON.match(self._output)
        reason = found[1] if found else self._output if self.record.holds_own_words else ""
        reason = without_context(reason).strip()
        # "Chat about this" refuses a question with words of the client's own.
        if not reason or (self.call.name == _QUESTION_TOOL and reason.startswith("The user ")):
            return []
        return [
            sdk.refusal_of("the plan" if self.call.name == _PLAN_TOOL else self.call.name, reason)
        ]

    def _answers(self) -> list[str]:
        details = _read(self.record.details, _Answers)
        answers = details.answers or dict(_ANSWER.findall(self._output))
        paragraphs = []
        for question in answers | details.annotations:
            picked = answers.get(question) or ""
            picked = ", ".join(map(str, picked)) if isinstance(picked, list) else str(picked)
            notes = details.annotations.get(question, _Annotation()).notes
            if words := " - ".join(filter(None, dict.fromkeys((picked, notes)))):
                paragraphs.append(sdk.answer_to(question, words))
        return paragraphs


def shell_run(tool: str, given: object, output: str, is_error: bool) -> sdk.ShellRun | None:
    """A failure without an exit code is a refusal, a block or a timeout, not the command's own."""
    shell, status = _read(given, _Shell), _EXIT_CODE.match(output)
    if tool not in SHELL_TOOLS or not shell.command or shell.run_in_background:
        return None
    if not is_error:
        return sdk.ShellRun(command=shell.command, output=output, exit_code=0)
    if not status or "[Request interrupted by user" in output:
        return None
    return sdk.ShellRun(
        command=shell.command, output=output[status.end() :], exit_code=int(status[1])
    )


def file_of(given: object) -> str | None:
    named = _read(given, _Edit)
    return named.file_path or named.notebook_path


def _read(data: object, kind: type[_T]) -> _T:
    """The model writes a tool's input, so it may have any shape."""
    try:
        return sdk.structure(data, kind)
    except sdk.Unreadable:
        return kind()
