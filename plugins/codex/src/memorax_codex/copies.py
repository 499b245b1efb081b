"""Read Codex's copies of Claude Code's turns, which spell out tools and notices as messages."""

import re

from memorax_codex.prompts import Prompt

_TURN_PREFIX = "external-import-turn-"
_END_MARKER = "<EXTERNAL SESSION IMPORTED>"
_TOOL = re.compile(r"^\[external_agent_tool_(?:call|result)\b", re.MULTILINE)
_PLACEHOLDER = r"^\[external unsupported block[^\]\n]*\]"
_NOT_TYPED = re.compile(
    r"<(system-reminder|ide_\w+|task-notification|local-command-\w+|bash-\w+|command-message)>"
    r".*?</\1>|^\[external_agent_tool_result\b.*?^\[/external_agent_tool_result\]"
    r"|^\[Request interrupted by user[^\]\n]*\]"
    rf"|\AThis session is being continued from a previous conversation.*|{_PLACEHOLDER}",
    re.DOTALL | re.MULTILINE,
)
_COMMAND = re.compile(r"<command-name>(.*?)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_APPROVAL = "Implement the following plan:"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
_PLAN_END = re.compile(r"\n\nIf (?:you need specific details from|this plan can be broken down)")


def is_copy(turn: str | None) -> bool:
    return (turn or "").startswith(_TURN_PREFIX)


def prompt(text: str) -> Prompt:
    text = _NOT_TYPED.sub("", text).strip()
    if command := _COMMAND.match(text):
        return Prompt(" ".join((command[1], *_ARGUMENTS.findall(text))).strip())
    if text.startswith(_APPROVAL):
        body, _, feedback = text.removeprefix(_APPROVAL).partition(_PLAN_FEEDBACK)
        words = f"{_APPROVAL}\n\n{feedback}".strip()
        return Prompt(words, approves=True, plan=_PLAN_END.split(body)[0].strip())
    return Prompt(text)


def is_tool_use(message: str) -> bool:
    return _TOOL.search(message) is not None


def answer(message: str) -> str:
    if message == _END_MARKER:
        return ""
    return re.sub(rf"(?m){_PLACEHOLDER}\s*", "", message)
