"""Print for people and for programs."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

import click

from memorax.text.display import plain


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=_unstructured))


def _unstructured(value: object) -> object:
    from memorax.settings import codec  # `search` does without it

    return codec.converter.unstructure(value)


def dim(text: str) -> str:
    return click.style(plain(text), dim=True)


def one_line(text: str, taken: int) -> str:
    """Fit text into what is left of a terminal line."""
    room = max(shutil.get_terminal_size((120, 0)).columns - taken - 1, 30)
    line = plain(" ".join(text[: 4 * room].split()))
    return line if len(line) <= room else line[: room - 1] + "…"


def local_time(moment: datetime, form: str = "%Y-%m-%d") -> str:
    return moment.astimezone().strftime(form)


def warn(label: str, cause: str, hint: str = "") -> None:
    colour = "red" if label == "error" else "yellow"
    click.echo(f"{click.style(f'{label}:', fg=colour, bold=True)} {plain(cause)}", err=True)
    if hint:
        click.echo(f"hint: {plain(hint)}", err=True)


def report(response: object, message: str, *, as_json: bool) -> None:
    if as_json:
        return print_json(response)
    click.echo(message)


def heading(memory_id: str, created_at: datetime, origin: str, path: str = "") -> str:
    about = "  ".join(filter(None, (local_time(created_at), origin, path)))
    return f"{click.style(plain(memory_id), fg='cyan')}  {dim(about)}"


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Give a function to call with how much is done. The bar shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=total)
        yield lambda done: progress.update(task, completed=done)
