"""Printing for people and for programs."""

import io
import json
import shutil
import sys
from datetime import datetime

import click

from memorax.connection.calls import Json
from memorax.settings.terminal import json_option as json_option
from memorax.settings.terminal import plain as plain


def print_json(value: object) -> None:
    click.echo(json.dumps(value))


def dim(text: str) -> str:
    return click.style(plain(text), dim=True)


def one_line(text: str, taken: int) -> str:
    """Fit text into what is left of a terminal line."""
    room = max(shutil.get_terminal_size((120, 0)).columns - taken - 1, 30)
    line = plain(" ".join(text[: 4 * room].split()))
    return line if len(line) <= room else line[: room - 1] + "…"


def local_time(moment: str, form: str = "%Y-%m-%d") -> str:
    return datetime.fromisoformat(moment).astimezone().strftime(form)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def warn(label: str, cause: str, hint: str = "") -> None:
    colour = "red" if label == "error" else "yellow"
    click.echo(f"{click.style(f'{label}:', fg=colour, bold=True)} {plain(cause)}", err=True)
    if hint:
        click.echo(f"hint: {plain(hint)}", err=True)


def report(response: object, message: str, *, as_json: bool) -> None:
    click.echo(json.dumps(response) if as_json else message)


def heading(memory: Json, client: str) -> str:
    origin = f"{local_time(memory['created_at'])}  {client or memory['kind']}"
    if memory.get("path"):
        origin += f"  {memory['path']}"
    return f"{click.style(plain(memory['id']), fg='cyan')}  {dim(origin)}"


def print_row(memory: Json) -> None:
    start = heading(memory, f"{memory['client'] or memory['kind']:9}")
    click.echo(f"{start} {one_line(memory['text'], len(click.unstyle(start)) + 1)}")


def survive_any_encoding() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
