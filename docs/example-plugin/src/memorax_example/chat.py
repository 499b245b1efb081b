"""Gemini CLI's chat record: a header line, then messages and bookkeeping, only ever appended."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax.sdk import Turn, Unreadable, lines_backward, parse_json, structure

_EDIT_TOOLS = ("write_file", "replace")
_HOOK_CONTEXT = re.compile(r"\A<hook_context>.*?</hook_context>", re.DOTALL)
_STEERING = re.compile(r"User steering update:\n<user_input>\n(.*?)\n</user_input>", re.DOTALL)


@attrs.frozen
class Part:
    text: str = ""
    tool_result: object = attrs.field(default=None, alias="functionResponse")


@attrs.frozen
class EditArguments:
    file_path: str


@attrs.frozen
class ToolCall:
    name: str
    status: str
    args: object = None


@attrs.frozen
class Message:
    id: str
    type: str
    timestamp: datetime
    content: object
    model: str = ""
    """Empty in what the client writes in the model's name, such as a compaction's copies."""
    typed: tuple[Part, ...] = attrs.field(default=(), alias="displayContent")
    tool_calls: tuple[ToolCall, ...] = attrs.field(default=(), alias="toolCalls")

    @property
    def parts(self) -> tuple[Part, ...]:
        if isinstance(self.content, str):
            return (Part(self.content),)
        return structure(self.content, tuple[Part, ...])

    @property
    def is_prompt(self) -> bool:
        return self.type == "user" and not any(part.tool_result for part in self.parts)

    @property
    def words(self) -> str:
        """What the user typed. Attached files and recalled text come in later parts."""
        text = "".join(part.text for part in (self.typed or self.parts)[:1])
        steering = _STEERING.match(text)
        return steering[1] if steering else _HOOK_CONTEXT.sub("", text).strip()


def messages(lines: Iterable[bytes]) -> Iterator[Message]:
    for line in lines:
        try:
            entry = parse_json(line, dict[str, object])
        except Unreadable:
            continue  # Half written, now or in a crash.
        if "id" in entry:
            yield structure(entry, Message)


def completed_turn(exchange: list[Message]) -> Turn | None:
    """Make a turn of a prompt and the messages after it, if the last is a final answer."""
    prompt, *rest = exchange
    spoken = [message for message in rest if message.type in ("user", "gemini")]
    if not (prompt.is_prompt and spoken and spoken[-1].model) or spoken[-1].tool_calls:
        return None
    steering = [m.words for m in spoken if m.type == "user" and _STEERING.match(m.parts[0].text)]
    edited = (
        structure(call.args, EditArguments).file_path
        for message in spoken
        for call in message.tool_calls
        if call.name in _EDIT_TOOLS and call.status == "success"
    )
    return Turn(
        id=prompt.id,
        user="\n\n".join([prompt.words, *steering]),
        assistant="".join(part.text for part in spoken[-1].parts),
        at=prompt.timestamp,
        files=tuple(dict.fromkeys(edited)),
    )


def turn_before(record: Path, end: datetime) -> Turn | None:
    """Read back to the last prompt before `end`, and no further."""
    exchange = []
    for message in messages(lines_backward(record)):
        if message.timestamp <= end:
            exchange.append(message)
            if message.is_prompt:
                return completed_turn(exchange[::-1])
    return None


def all_turns(lines: Iterable[bytes]) -> Iterator[Turn]:
    exchanges: list[list[Message]] = []
    for message in messages(lines):
        if message.is_prompt or not exchanges:
            exchanges.append([])
        exchanges[-1].append(message)
    return filter(None, map(completed_turn, exchanges))
