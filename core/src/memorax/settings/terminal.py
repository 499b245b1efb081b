"""What every command needs, the core's and an extension's alike."""

import re
from collections.abc import Callable
from typing import TypeVar

_Command = TypeVar("_Command", bound=Callable[..., object])
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def json_option(command: _Command) -> _Command:
    """Decorate a click command with `--json`, which it receives as `as_json`."""
    import click  # hooks load the SDK too

    return click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")(command)


def plain(text: str) -> str:
    """Make stored text safe to print: no escapes, carriage returns or direction overrides."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
