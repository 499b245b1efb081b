"""Options and questions that several commands share."""

import sys

import click

from memorax.settings.errors import MemoraxError

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
id_argument = click.argument("memory_id", metavar="ID")


def agreed(question: str, *, yes: bool, as_json: bool, default: bool = True) -> bool:
    if yes:
        return True
    if sys.stdin.isatty():
        return click.confirm(question, default=default, err=as_json)
    click.echo("Nothing was changed. Run this in a terminal, or add --yes.", err=as_json)
    return False


def confirm(plan: str) -> None:
    """Ask before something that cannot simply be undone. Without a terminal, fail."""
    if not sys.stdin.isatty():
        raise MemoraxError(f"{plan} Nothing was changed.", "add --yes to go ahead.")
    click.confirm(f"{plan} Go ahead?", abort=True, err=True)
