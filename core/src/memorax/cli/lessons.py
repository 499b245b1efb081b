"""`memorax lessons`."""

import os
from collections.abc import Collection

import click

from memorax.cli.output import counted, dim, json_option, plain, print_json
from memorax.connection.calls import Json, call
from memorax.settings.home import Home

_SHOWN_BY_SETUP = 3


@click.command()
@json_option
@click.pass_obj
def lessons(home: Home, as_json: bool) -> None:
    """List the commands that failed here and what got past them, the costliest first."""
    found = call(home, "lessons", {"cwd": os.getcwd()})
    if as_json:
        return print_json(found)
    nothing = "No lessons yet. One is learned when a command fails and the agent gets past it."
    click.echo("\n\n".join(map(_described, found["lessons"])) or nothing)


def costliest(home: Home, scopes: Collection[str]) -> str:
    """Give the top few of these scopes, or nothing."""
    found = call(home, "lessons", {"cwd": os.getcwd(), "scopes": list(scopes)}) if scopes else {}
    if not (top := found.get("lessons", [])[:_SHOWN_BY_SETUP]):
        return ""
    heading = click.style("Mistakes that your agents will now be warned of", bold=True)
    return "\n\n".join((heading, *map(_described, top)))


def _described(lesson: Json) -> str:
    cost = f"{counted(lesson['failures'], 'failure')} in {counted(lesson['sessions'], 'session')}"
    remarks = [f"last on {lesson['last_at'][:10]}"]
    if lesson["strength"] < 1:
        remarks.append("in doubt")
    if lesson["of_machine"]:
        remarks.append("from other projects")
    lines = (f"  {plain(line)}" for line in lesson["text"].splitlines())
    return "\n".join((f"{plain(lesson['id'])}  {cost}  {dim(', '.join(remarks))}", *lines))
