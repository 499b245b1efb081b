import sys

import click

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def agreed(question: str, *, yes: bool, as_json: bool, default: bool = True) -> bool:
    if yes:
        return True
    if sys.stdin.isatty():
        return click.confirm(question, default=default, err=as_json)
    click.echo("Nothing was changed. Run this in a terminal, or add --yes.", err=as_json)
    return False
