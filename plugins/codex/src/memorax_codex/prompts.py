"""Separate the user's own words from what an editor, a button or a schedule added."""

import re
from contextlib import suppress

import attrs

from memorax import sdk

# The header may quote anything, so Codex too takes what follows the last of these headings.
_REQUEST = re.compile(r"^## My request for Codex:", re.MULTILINE)
_SHORT_REQUEST = re.compile(r"^## My request:", re.MULTILINE)
_EDITOR_HEADER = re.compile(
    r"\s*(?:# (?:Context from my IDE|Files \w+ by the user|In app browser|Selected text)"
    r"|<[\w-]+-context\b)"
)
# With no heading after it, only a whole line of the editor's wording proves that nobody typed it.
_BARE_HEADER = re.compile(
    r"\s*# (?:Context from my IDE setup|Files \w+ by the user|In app browser|Selected text):$",
    re.MULTILINE,
)
_HEARTBEAT = re.compile(r"\s*<heartbeat>\s*<automation_id>.*</heartbeat>\s*", re.DOTALL)
_DELEGATION = re.compile(
    r"\s*<codex_delegation>.*?<input>(.*)</input>.*</codex_delegation>\s*", re.DOTALL
)
_REPLY = re.compile(r"\s*<(send_user_message_question_reply)>(.*)</\1>\s*", re.DOTALL)
_APPROVAL = "Implement the plan."
_APPROVAL_TYPED = re.compile(
    r"""\s*(?:please,?\ )?implement\ (?:the|this)\ plan\b(?!
        [^.!\n]*\?                                          # a question
        | [\s,]*(?:instead|below|later|from|of|that\ I)\b   # another plan, or not now
        | (?-i:\ [A-Z0-9])\b
        | \s*:\s*\S | (?<=this\ plan)[\ \t]*\n\s*\S         # the user's own plan follows
        | \W*(?:no\ way|no\ wait|nope|never\ ?mind|not\ yet|no\s*(?:[,.!]|\Z))
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_APPROVAL_WITH_PLAN = re.compile(
    r"\s*(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below [^\n]*)\n(.*\S)",
    re.DOTALL,
)


@attrs.frozen
class Prompt:
    words: str
    approves: bool = False
    plan: str = ""
    """The approved plan, if the prompt quotes it."""
    is_heartbeat: bool = False


@attrs.frozen
class _Reply:
    question: str
    answer: str


def read(text: str) -> Prompt:
    if _HEARTBEAT.fullmatch(text):
        return Prompt("", is_heartbeat=True)
    if task := delegated_task(text):
        return Prompt(task)
    text = _request(text)
    if quoted := _APPROVAL_WITH_PLAN.match(text):
        return Prompt(_APPROVAL, approves=True, plan=quoted[1].strip())
    if reply := _REPLY.fullmatch(text):
        with suppress(sdk.Unreadable):
            replies = sdk.parse_json(reply[2], list[_Reply])
            return Prompt("\n\n".join(sdk.answer_to(r.question, r.answer) for r in replies))
    return Prompt(text, approves=_APPROVAL_TYPED.match(text) is not None)


def delegated_task(text: str) -> str | None:
    envelope = _DELEGATION.fullmatch(text)
    return unescaped(envelope[1]) if envelope else None


def unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _request(text: str) -> str:
    parts = _REQUEST.split(text)
    if len(parts) == 1 and _EDITOR_HEADER.match(text):
        parts = _SHORT_REQUEST.split(text)
    if len(parts) > 1:
        return parts[-1].strip()
    return "" if _BARE_HEADER.match(text) else text
