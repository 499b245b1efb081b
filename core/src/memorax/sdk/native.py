"""Read what clients write, and answer in the form that most of them share."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import cattrs

from memorax.sdk._json_text import JsonText
from memorax.sdk.values import Reply
from memorax.settings.codec import explain, make_strict
from memorax.settings.errors import MemoraxError

_T = TypeVar("_T")
_BLOCK_BYTES = 1 << 16


class Unreadable(MemoraxError):
    """A payload, record or settings file that is not what the client's format promises."""


_converter = make_strict(cattrs.Converter(use_alias=True))


def structure(data: object, kind: type[_T]) -> _T:
    """Turn parsed JSON into attrs classes, or raise `Unreadable`.

    Unknown keys are ignored and no value is coerced. A field's `alias` is its native key. A
    `datetime` is read from ISO 8601 or epoch milliseconds, and `object` takes any value as it is.
    """
    try:
        return _converter.structure(data, kind)
    except (cattrs.BaseValidationError, AttributeError, TypeError, ValueError) as error:
        raise Unreadable(explain(error)) from error


def parse_json(text: bytes | str, kind: type[_T]) -> _T:
    """Parse JSON text and `structure` it, or raise `Unreadable`."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"not valid JSON: {error}") from error
    return structure(data, kind)


def read_settings(path: Path, kind: type[_T], *, jsonc: bool = False) -> _T:
    """Read a client's JSON settings into a class whose fields all have defaults.

    A file that is missing or invalid sets nothing for the client either, so it gives the defaults.
    """
    try:
        return structure(JsonText(path.read_text("utf-8-sig"), jsonc=jsonc).get(()), kind)
    except (OSError, ValueError, Unreadable):
        return kind()


def digest(text: str) -> str:
    """Stand for a text in a `clue`. White space does not count, as clients alter it."""
    return hashlib.sha256("".join(text.split()).encode(errors="surrogatepass")).hexdigest()


def answer_to(question: str, words: str) -> str:
    """Give a paragraph of `Turn.user` for what the user answered to the agent's question."""
    return f"[Asked: {' '.join(question.split())}] {words.strip()}"


def refusal_of(tool: str, reason: str) -> str:
    """Give a paragraph of `Turn.user` for why the user refused a tool, by name, or "the plan"."""
    return f"[Refused {tool}] {reason.strip()}"


def lines_forward(path: Path, start: int = 0) -> Iterator[bytes]:
    """Give the non-blank lines from byte `start` on. The last may be half written.

    Only a line feed ends a line: clients leave U+2028 raw inside JSON strings.
    """
    with path.open("rb") as file:
        file.seek(start)
        yield from (line for raw in file if (line := raw.strip()))


def lines_backward(path: Path) -> Iterator[bytes]:
    """Give the lines of `lines_forward`, newest first, reading only as far as the caller goes."""
    with path.open("rb") as file:
        position = file.seek(0, os.SEEK_END)
        rest = b""
        while position:
            # Growing with the unfinished line keeps one huge line linear.
            size = min(position, max(_BLOCK_BYTES, len(rest)))
            position = file.seek(position - size)
            lines = (file.read(size) + rest).split(b"\n")
            rest = lines.pop(0) if position else b""
            yield from (line for raw in reversed(lines) if (line := raw.strip()))


def command_hook_reply(reply: Reply, event_name: str = "UserPromptSubmit") -> str:
    """Give the JSON that clients with `CommandHooks` take. `Reply.hook` overrules the name."""
    native: dict[str, object] = {}
    if reply.context:
        native["hookSpecificOutput"] = {
            "hookEventName": reply.hook or event_name,
            "additionalContext": reply.context,
        }
    if reply.notice:
        native["systemMessage"] = reply.notice
    return json.dumps(native)


def shaped(value: object, kind: type[_T]) -> _T | None:
    """Read JSON text or data, or give None: what a model or a tool wrote may have any shape."""
    try:
        return parse_json(value, kind) if isinstance(value, str) else structure(value, kind)
    except Unreadable:
        return None
