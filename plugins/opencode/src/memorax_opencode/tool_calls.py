"""Read commands, edited files, approved plans and the user's decisions from tool calls."""

import re

import attrs

from memorax import sdk
from memorax_opencode.records import Part

PLAN_FILE = re.compile(r"opencode[\\/]plans[\\/][^\\/]+\.md$")
_EDITING_TOOLS = ("edit", "write", "multiedit")
WATCHED_TOOLS = ("bash", "read", "apply_patch", *_EDITING_TOOLS)
"""The tools to whose results MemoraX may have something to add."""
_FRAMING = re.compile(r"\A\(no output\)\Z|\A\.\.\.\n\n|\n\n\.\.\.\Z")
_REFUSAL = re.compile(
    r"(?:Error: )?The user rejected permission [^:]* with the following feedback:(.*\S)", re.S
)


@attrs.frozen
class _File:
    path: str = attrs.field(alias="filePath")
    moved_to: str | None = attrs.field(default=None, alias="movePath")


@attrs.frozen
class _Patched:
    files: tuple[_File, ...]


@attrs.frozen
class Change:
    content: str | None = None
    old: str | None = attrs.field(default=None, alias="oldString")
    new: str | None = attrs.field(default=None, alias="newString")
    everywhere: bool | None = attrs.field(default=None, alias="replaceAll")


@attrs.frozen
class _Command:
    command: str


@attrs.frozen
class _Exit:
    code: int = attrs.field(alias="exit")
    """Null after an abort or a timeout. Earlier transports send none."""


@attrs.frozen
class Printed:
    output: str | None = None
    # Early versions keep the streams apart.
    stdout: str = ""
    stderr: str = ""


@attrs.frozen
class _Question:
    question: str


@attrs.frozen
class _Asked:
    questions: tuple[_Question, ...]


@attrs.frozen
class _Answered:
    answers: list[tuple[str, ...]]


KINDS = (_File, _Patched, _Command, _Exit, _Question, _Asked, _Answered)


def edited_files(call: Part) -> list[str]:
    if call.state is None or call.state.status != "completed":
        return []
    if call.tool in _EDITING_TOOLS and (file := sdk.shaped(call.state.input, _File)):
        return [file.path]
    if call.tool == "apply_patch" and (patch := sdk.shaped(call.state.metadata, _Patched)):
        return [path for file in patch.files for path in (file.path, file.moved_to) if path]
    return []


def used_files(call: Part) -> list[str]:
    if call.tool == "read" and call.state and (file := sdk.shaped(call.state.input, _File)):
        return [file.path]
    return edited_files(call)


def shell_run(call: Part) -> sdk.ShellRun | None:
    """Read from `metadata`: the result for the model also holds whatever plugins added."""
    if call.tool != "bash" or (state := call.state) is None or state.status != "completed":
        return None
    given, ended = sdk.shaped(state.input, _Command), sdk.shaped(state.metadata, _Exit)
    if not (given and given.command and ended):
        return None
    printed = sdk.shaped(state.metadata, Printed) or Printed()
    output = printed.output or "\n".join(filter(None, (printed.stdout, printed.stderr)))
    return sdk.ShellRun(
        command=given.command, output=_FRAMING.sub("", output), exit_code=ended.code
    )


def steps(call: Part) -> list[sdk.ShellRun | sdk.FileEdit]:
    if run := shell_run(call):
        return [run]
    return [sdk.FileEdit(path=path) for path in edited_files(call)]


def decisions(call: Part) -> list[str]:
    if (state := call.state) is None:
        return []
    if isinstance(state.error, str) and (refusal := _REFUSAL.match(state.error)):
        return [sdk.refusal_of("the plan" if call.tool == "plan_exit" else call.tool, refusal[1])]
    if call.tool != "question":
        return []
    asked, answered = sdk.shaped(state.input, _Asked), sdk.shaped(state.metadata, _Answered)
    if not (asked and answered):
        return []
    pairs = zip(asked.questions, map(", ".join, answered.answers), strict=False)
    return [sdk.answer_to(each.question, words) for each, words in pairs if words.strip()]


def approves_plan(call: Part) -> bool:
    return call.tool == "plan_exit" and call.state is not None and call.state.status == "completed"


def plan_after(call: Part, plan: str) -> str:
    """Follow the plan file, which `plan_exit` does not quote. An unclear change leaves nothing."""
    if call.state is None or not any(map(PLAN_FILE.search, edited_files(call))):
        return plan
    match sdk.shaped(call.state.input, Change):
        case Change(content=str(whole)) | Change(old="", new=str(whole)):
            return whole
        case Change(old=str(old), new=str(new), everywhere=everywhere) if old in plan:
            return plan.replace(old, new, -1 if everywhere else 1)
    return ""
