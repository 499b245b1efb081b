"""Read commands, edited files, approved plans and the user's decisions from tool calls."""

import re

import attrs

from memorax import sdk
from memorax_codebuddy.records import Call, Result
from memorax_codebuddy.shell_results import SHELL_TOOLS, Outcome, run_of

_EDITING_TOOLS = {"Edit", "MultiEdit", "NotebookEdit", "Write"}
FILE_TOOLS = ("Read", *sorted(_EDITING_TOOLS))
_REFUSED = re.compile(r"No \(tell .+ what to do differently\)")
_NO_REASON_GIVEN = ("The user doesn't want to proceed", "Permission denied by SDK")


@attrs.frozen
class _Question:
    question: str


@attrs.frozen(kw_only=True)
class _Arguments:
    file_path: str | None = None
    notebook_path: str | None = None
    questions: tuple[_Question, ...] = ()
    plan: str = ""


def edited_files(call: Call, result: Result) -> list[str]:
    if call.name not in _EDITING_TOOLS or not result.succeeded:
        return []
    return named_files(call.arguments)


def named_files(arguments: object) -> list[str]:
    named = sdk.shaped(arguments, _Arguments) or _Arguments()
    return [path for path in (named.file_path, named.notebook_path) if path]


def steps(call: Call, result: Result) -> list[sdk.ShellRun | sdk.FileEdit]:
    if call.name not in SHELL_TOOLS:
        return [sdk.FileEdit(path=path) for path in edited_files(call, result)]
    match result.flags.tool_result:
        case {"rawResponse": response}:
            outcome = Outcome.of(response)
        case _:
            outcome = Outcome()
    return [run] if (run := run_of(call.arguments, result.text, outcome)) else []


def approved_plans(call: Call, result: Result) -> list[str]:
    if call.name != "ExitPlanMode" or not result.succeeded:
        return []
    match result.flags.tool_result:
        case {"rawResponse": {"plan": str(plan)}}:
            pass
        case _:
            plan = _arguments(call).plan if result.text.startswith("User has approved") else ""
    return [plan.strip()] if plan.strip() else []


def decisions(call: Call, result: Result) -> list[str]:
    if call.name == "AskUserQuestion":
        return _answers(call, result.text)
    error, reason = result.flags.error, result.text.strip()
    # The client words the refusal of a skill itself.
    is_refused = call.name != "Skill" and isinstance(error, str) and _REFUSED.fullmatch(error)
    if is_refused and reason and not reason.startswith(_NO_REASON_GIVEN):
        return [sdk.refusal_of(call.name, reason)]
    return []


def _answers(call: Call, output: str) -> list[str]:
    if not (questions := [re.escape(each.question) for each in _arguments(call).questions]):
        return []
    _, *pieces = re.split(rf"^ ?· ({'|'.join(questions)}) → ", output, flags=re.M)
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    return [sdk.answer_to(question, words) for question, words in pairs if words.strip()]


def _arguments(call: Call) -> _Arguments:
    """The model wrote them, and odd ones must not cost the turn."""
    return sdk.shaped(call.arguments, _Arguments) or _Arguments()
