"""Tell the user's words from what the client and hooks send in the user's name."""

import re

_ATTACHMENTS = "\n--- Content from referenced files ---"
_ATTACHED_FILE = re.compile(r"(?m)^Content from @(.+):$")
# A rewind can put a hook's text into the input box, where the user may cut off its end.
_HOOK_TEXT = re.compile(r"(?s)<hook_context>(?:[^<]*</hook_context>|&lt;memorax-.*)")
# The client escapes what hooks say, and the core knows its frames only as it wrote them.
_ESCAPED_FRAME = re.compile(r"(?s)&lt;(memorax-\w+)&gt;\n.*?&lt;/\1&gt;")
_STEERING = re.compile(r"(?s)User steering update:\n<user_input>\n(.*)\n</user_input>")
# No field marks these.
_ASIDES = (
    "<session_context>",
    "<state_snapshot>",
    "I ran the following shell command:\n",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context,",
    "Background execution update:\n",
)
_NUDGES = ("System: Potential loop detected.", "System: Please continue.", "[System: You ")


def words(text: str) -> str:
    """Give a prompt without its attached files and what hooks added."""
    typed = text.partition(_ATTACHMENTS)[0]
    return steering(typed) or without_recalled(_HOOK_TEXT.sub("", typed))


def without_recalled(text: str) -> str:
    return _ESCAPED_FRAME.sub("", text).strip()


def steering(text: str) -> str:
    """Give the words typed while the agent worked, if the text holds any."""
    return without_recalled(found[1]) if (found := _STEERING.match(text)) else ""


def attached_files(text: str) -> list[str]:
    return _ATTACHED_FILE.findall(text.partition(_ATTACHMENTS)[2])


def is_from_client(text: str) -> bool:
    return text.lstrip().startswith(_ASIDES + _NUDGES)
