"""The `code` group, with the commands that index and look up."""

import json
from typing import Any

import click

from memorax import sdk
from memorax_code.commands.analysis import COMMANDS, as_of_option, ask_as_of
from memorax_code.commands.output import outline_lines, print_symbols
from memorax_code.service import registry
from memorax_code.service.client import ask

_LISTED = 20
_limit_option = click.option(
    "--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, help="Most results."
)


@click.group(commands=COMMANDS)
def code() -> None:
    """Ask about the code's structure and history.

    A SYMBOL is NAME, Class.method, PATH:NAME or PATH:LINE.
    """


@code.command()
@click.option("--remove", is_flag=True, help="Delete this work tree's index instead.")
@sdk.json_option
@click.pass_obj
def index(host: sdk.Host, remove: bool, as_json: bool) -> None:
    """Index this work tree, and keep the index up to date from then on."""
    root = host.project.root
    if remove:
        if was_indexed := registry.is_indexed(host, root):
            ask(host, "remove")
        message = "Removed the index." if was_indexed else "There is no index here."
        return click.echo(json.dumps({"removed": was_indexed}) if as_json else message)
    registry.register(host, root)
    report = ask(host, "index")
    if as_json:
        return click.echo(json.dumps(report))
    click.echo(
        sdk.plain(f"Indexed {root}. Files: {report['files']:,}, symbols: {report['symbols']:,}.")
    )
    _print_list("Skipped", [f"{each['path']}: {each['reason']}" for each in report["skipped"]])
    _print_list("Indexed as far as their syntax allows", report["syntax_errors"])


def _print_list(title: str, lines: list[str]) -> None:
    if len(lines) > _LISTED:
        lines = [*lines[:_LISTED], f"and {len(lines) - _LISTED:,} more, which --json lists"]
    if lines:
        click.echo(sdk.plain("\n  ".join([f"{title}:", *lines])))


def _print(answer: dict[str, Any], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(answer))
    else:
        print_symbols(answer["results"], answer.get("notes", ()))


@code.command()
@click.argument("name")
@_limit_option
@as_of_option
@sdk.json_option
@click.pass_obj
def find(host: sdk.Host, name: str, limit: int, as_of: str | None, as_json: bool) -> None:
    """Show where a name is defined, or else similar names."""
    _print(ask_as_of(host, as_of, "find", name=name, limit=limit), as_json)


@code.command()
@click.argument("query")
@_limit_option
@sdk.json_option
@click.pass_obj
def search(host: sdk.Host, query: str, limit: int, as_json: bool) -> None:
    """Find code and sections of docs by what they are about."""
    _print(ask(host, "search", query=query, limit=limit), as_json)


@code.command()
@click.argument("file")
@as_of_option
@sdk.json_option
@click.pass_obj
def outline(host: sdk.Host, file: str, as_of: str | None, as_json: bool) -> None:
    """List what a file defines."""
    answer = ask_as_of(host, as_of, "outline", file=file)
    text = sdk.plain("\n".join(outline_lines(answer["results"]))) or "Nothing found."
    click.echo(json.dumps(answer) if as_json else text)


@code.command()
@click.argument("symbol")
@as_of_option
@sdk.json_option
@click.pass_obj
def callers(host: sdk.Host, symbol: str, as_of: str | None, as_json: bool) -> None:
    """List what calls a symbol."""
    _print(ask_as_of(host, as_of, "callers", symbol=symbol), as_json)


@code.command()
@click.argument("symbol")
@as_of_option
@sdk.json_option
@click.pass_obj
def callees(host: sdk.Host, symbol: str, as_of: str | None, as_json: bool) -> None:
    """List what a symbol calls."""
    _print(ask_as_of(host, as_of, "callees", symbol=symbol), as_json)


@code.command(hidden=True)
@click.pass_obj
def serve(host: sdk.Host) -> None:
    """Run the index process. The backend starts it."""
    from memorax_code.service import server

    server.serve(host)
