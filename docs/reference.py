"""Write the reference pages from the code: `scripts/test -s docs`."""

import ast
import inspect
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from memorax import sdk
from memorax.cli.config import tables
from memorax.cli.main import memorax, sections
from memorax.settings import codec
from memorax.settings.config import Config

DOCS = Path(__file__).parent
MARK = "<!-- Written by docs/reference.py from here on. -->"


def _table(*headings: str) -> Iterator[str]:
    yield _row(*headings)
    yield _row(*["---"] * len(headings))


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def _command_rows(name: str, command: click.Command | None) -> Iterator[str]:
    if command is None or command.hidden:
        return
    context = click.Context(command)
    usage = [piece for each in command.params for piece in each.get_usage_pieces(context)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    flags = [max(each.opts, key=len) for each in options if not each.hidden]
    if not isinstance(command, click.Group) or command.invoke_without_command:
        cells = (f"`{' '.join([name, *usage])}`", command.get_short_help_str(limit=200))
        yield _row(*cells, f"`{' '.join(flags)}`" if flags else "")
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            yield from _command_rows(f"{name} {each}", command.get_command(context, each))


def commands() -> Iterator[str]:
    context = click.Context(memorax)
    for title, names in sections().items():
        yield from ("", f"## {title}", "", *_table("Command", "Does", "Options"))
        for name in names:
            yield from _command_rows(name, memorax.get_command(context, name))


def _field_docs(kind: type) -> dict[str, str]:
    """Python keeps no docstring of an attribute, so they are read from the source."""
    docs = {}
    for pair in itertools.pairwise(ast.parse(inspect.getsource(kind)).body[0].body):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                docs[name] = text
    return docs


def settings() -> Iterator[str]:
    yield from ("", *_table("Key", "Default", "Meaning"))
    for name, table in tables(Config()).items():
        docs = _field_docs(type(table))
        for key, value in codec.converter.unstructure(table).items():
            yield _row(f"`{name}.{key}`", f"`{json.dumps(value)}`", docs[key])


def _arguments(method: Callable[..., object]) -> str:
    """Leave out the types, and the defaults that say nothing."""
    spelled = []
    for each in list(inspect.signature(method).parameters.values())[1:]:
        if each.kind is each.KEYWORD_ONLY and "*" not in spelled:
            spelled.append("*")
        default = each.default if type(each.default) is int else "…"
        spelled.append(each.name if each.default is each.empty else f"{each.name}={default}")
    return ", ".join(spelled)


def methods() -> Iterator[str]:
    yield from ("", *_table("Method", "Does"))
    for name, method in vars(sdk.Connection).items():
        if not name.startswith("_"):
            yield _row(f"`{name}({_arguments(method)})`", method.__doc__.split("\n\n")[0])


def pages() -> Iterator[tuple[Path, str]]:
    for name, lines in (("commands", commands), ("settings", settings), ("python", methods)):
        path = DOCS / f"{name}.md"
        written = path.read_text("utf-8").partition(MARK)[0]
        yield path, "\n".join([written + MARK, *lines(), ""])


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
