"""What the user typed and what the model answered, without all else that a text part may hold."""

import re
from collections.abc import Sequence

from memorax_opencode.records import Part

_REMINDER = r"<system-reminder>(?:(?!</?system-reminder>).)*</system-reminder>"
_REMINDERS = re.compile(rf"\A(?:{_REMINDER}\s*)+|^{_REMINDER}[ \t]*$", re.S | re.M)
_REVIEW_ARGUMENTS = re.compile(r"^Input: (.+)$", re.M)

# A tag counts only where a model would put it. In a sentence or a code block it is a mention.
_TAG = "think|thinking|thought|reasoning"
_CODE_OR_REASONING = re.compile(
    rf"(?P<code>^```.*?^```)|^(?:<(?P<tag>{_TAG})>.*?</(?P=tag)>\s*)+", re.S | re.M
)
_OPENED = re.compile(rf"<(?:{_TAG})>(?P<as_word> )?")
# Some chat templates write the opening tag themselves, so that the reply holds only its end.
_NEVER_OPENED = re.compile(r"\A(?:(?!<think>).)*?(?<![ `'\"])</think>[ \t]*(?:\n|\Z)", re.S)


def shown(parts: Sequence[Part]) -> str:
    """Leave out reasoning parts, attached files and what OpenCode or a plugin marked as added."""
    texts = (p.text.strip() for p in parts if p.type == "text" and not (p.synthetic or p.ignored))
    return "\n\n".join(filter(None, texts))


def typed(parts: Sequence[Part]) -> str:
    commands = (_command(part) for part in parts if part.type == "subtask")
    return "\n\n".join(filter(None, (*commands, _REMINDERS.sub("", shown(parts)).strip())))


def answer(parts: Sequence[Part], *, is_cut: bool) -> str:
    text = shown(parts)
    if (lead := _NEVER_OPENED.match(text)) and lead[0].count("```") % 2 == 0:
        text = text[lead.end() :].lstrip()
    text = _CODE_OR_REASONING.sub(lambda found: found["code"] or "", text).strip()
    opened = _OPENED.match(text)
    return "" if opened and (is_cut or not opened["as_word"]) else text


def _command(subtask: Part) -> str:
    """A command's prompt is its template, and only that of /review tells what was filled in."""
    if not subtask.command:
        return subtask.prompt.strip()
    arguments = subtask.command == "review" and _REVIEW_ARGUMENTS.search(subtask.prompt)
    return f"/{subtask.command} {arguments[1] if arguments else ''}".strip()
