"""Make text fit to show, in a terminal or to an agent."""

import io
import re
import sys
from collections.abc import Callable
from typing import TypeVar

_Command = TypeVar("_Command", bound=Callable[..., object])
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_option(command: _Command) -> _Command:
    """Decorate a click command with `--json`, which it receives as `as_json`."""
    import click  # hooks load the SDK too

    return click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")(command)


def plain(text: str) -> str:
    """Make stored text safe to print: no escapes, carriage returns or direction overrides."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def survive_any_encoding() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def cut(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 1].rsplit(" ", 1)[0] + "…"


def counted(number: int, one: str, many: str = "") -> str:
    """Give "1 turn" or "1,200 turns". `many` is a plural that takes more than an s."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def quoted(text: str, limit: int | None = None) -> str:
    """Mark each line of stored text as a quotation, and say so if it is cut at `limit`."""
    lines = "\n".join(f"> {line}" for line in text[:limit].splitlines())
    return lines + "\n(cut short)" * (limit is not None and len(text) > limit)
