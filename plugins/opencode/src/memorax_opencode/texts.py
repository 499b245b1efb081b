"""Extract the shown or typed text from a message's parts.

A slash command is stored as its template, but `/review` as typed.
"""

import re
from collections.abc import Sequence

from memorax_opencode.records import Part

_REMINDER = r"<system-reminder>(?:(?!</?system-reminder>).)*</system-reminder>"
_REMINDERS = re.compile(rf"\A(?:{_REMINDER}\s*)+|^{_REMINDER}[ \t]*$", re.S | re.M)
_REVIEW_ARGUMENTS = re.compile(r"^Input: (.+)$", re.M)


def shown(parts: Sequence[Part]) -> str:
    """Leave out reasoning parts, attached files and what OpenCode or a plugin marked as added."""
    texts = (p.text.strip() for p in parts if p.type == "text" and not (p.synthetic or p.ignored))
    return "\n\n".join(filter(None, texts))


def typed(parts: Sequence[Part]) -> str:
    commands = (_command(part) for part in parts if part.type == "subtask")
    return "\n\n".join(filter(None, (*commands, _REMINDERS.sub("", shown(parts)).strip())))


def _command(subtask: Part) -> str:
    """A command's prompt is its template, and only that of /review tells what was filled in."""
    if not subtask.command:
        return subtask.prompt.strip()
    arguments = subtask.command == "review" and _REVIEW_ARGUMENTS.search(subtask.prompt)
    return f"/{subtask.command} {arguments[1] if arguments else ''}".strip()
