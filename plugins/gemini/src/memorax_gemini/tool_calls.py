"""What a tool call tells: a command's result, the files used, a decision or a plan."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath

import attrs

from memorax import sdk

SHELL = "run_shell_command"
_EDITORS = ("write_file", "replace")
FILE_TOOLS = ("read_file", *_EDITORS)

_NOT_RUN_TO_END = ("Command was ", "Command is running", "Command moved")
_OUTPUT = re.compile(r"(?ms)^Output: (.*)")
_STATUS_LINE = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_FEEDBACK = re.compile(r"(?s)Plan rejected\. User feedback: (.*)\n\nThe plan is stored at: ")
# Where the client keeps plans and its own notes.
_OWN_FOLDER = re.compile(r"[/\\]\.gemini[/\\]tmp[/\\]")


@attrs.frozen
class _Question:
    question: str


@attrs.frozen(kw_only=True)
class Arguments:
    command: str = ""
    file_path: str = ""
    dir_path: str = ""
    include: object = None
    content: str = ""
    old_string: str = ""
    new_string: str = ""
    plan_filename: str = ""
    questions: tuple[_Question, ...] = ()
    # Those of older versions.
    absolute_path: str = ""
    path: str = ""

    @classmethod
    def of(cls, native: object) -> "Arguments":
        if isinstance(native, dict):
            native = {name: value for name, value in native.items() if value is not None}
        return sdk.shaped(native, cls) or cls()


@attrs.frozen
class _Answers:
    answers: dict[str, str]


@attrs.frozen(kw_only=True)
class ToolCall:
    name: str
    args: object = None
    status: str = ""
    result: object = None

    @property
    def arguments(self) -> Arguments:
        return Arguments.of(self.args)

    @property
    def output(self) -> str:
        match self.result:
            case [{"functionResponse": {"response": {"output": str(output)}}}, *_]:
                return output.partition("\n\n<hook_context>")[0]
        return ""

    @property
    def is_edit(self) -> bool:
        return self.name in _EDITORS and self.status == "success"

    @property
    def approves_plan(self) -> bool:
        return self.name == "exit_plan_mode" and self.output.startswith("Plan approved")

    def step(self) -> sdk.ShellRun | sdk.FileEdit | None:
        if self.name == SHELL and self.status == "success":
            return shell_run(self.arguments.command, self.output)
        if self.is_edit and (path := self.arguments.file_path):
            # A plan's path may be relative to the folder of plans, which only the result names.
            is_own = _OWN_FOLDER.search(path + self.output.partition("\n")[0])
            return None if is_own else sdk.FileEdit(path=path)
        return None

    def reads(self) -> list[str]:
        given = self.arguments
        listed = given.include if isinstance(given.include, list) else []
        paths = [given.file_path, given.dir_path, given.absolute_path, given.path, *listed]
        return [] if self.is_edit else [path for path in paths if path and isinstance(path, str)]

    def decisions(self) -> Iterator[str]:
        if self.name == "ask_user" and (given := sdk.shaped(self.output, _Answers)):
            for index, asked in enumerate(self.arguments.questions):
                if answer := given.answers.get(str(index)):
                    yield sdk.answer_to(asked.question, answer)
        elif self.name == "exit_plan_mode" and (feedback := _FEEDBACK.match(self.output)):
            yield sdk.refusal_of("the plan", feedback[1])


def shell_run(command: str, result: str) -> sdk.ShellRun | None:
    result = result.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if not command or result.startswith(_NOT_RUN_TO_END) or not (found := _OUTPUT.search(result)):
        return None
    lines = found[1].split("\n")
    status: dict[str, str] = {}
    while len(lines) > 1 and (line := _STATUS_LINE.fullmatch(lines[-1])) and line[1] not in status:
        status[line[1]] = line[2]
        lines.pop()
    code = status.get("Exit Code", "0")
    if status.get("Signal", "(none)") != "(none)" or not code.removeprefix("-").isdecimal():
        return None
    output = "\n".join(lines).removesuffix("\nError: (none)")
    return sdk.ShellRun(
        command=command, output="" if output == "(empty)" else output, exit_code=int(code)
    )


def approved_plan(approval: ToolCall, newest_first: Iterable[ToolCall]) -> str | None:
    """An approval only names the plan's file, so replay the edits that led up to it."""
    name = PurePath(approval.arguments.plan_filename).name
    changes: list[Arguments] = []
    for call in newest_first:
        if call.is_edit and PurePath((given := call.arguments).file_path).name == name:
            if call.name == "write_file":
                plan = given.content
                for change in reversed(changes):
                    plan = plan.replace(change.old_string, change.new_string)
                return plan.strip()
            changes.append(given)
    return None
