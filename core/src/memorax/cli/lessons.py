"""`memorax lessons`."""

from collections.abc import Collection

import click

from memorax.api.search import LessonsRequest, LessonSummary
from memorax.cli.output import dim, print_json
from memorax.connection.client import ask
from memorax.settings.home import Home
from memorax.text.display import counted, json_option, plain

_SHOWN_BY_SETUP = 3


@click.command()
@json_option
@click.pass_obj
def lessons(home: Home, as_json: bool) -> None:
    """List the commands that failed here and what got past them, the costliest first."""
    found = ask(home, LessonsRequest())
    if as_json:
        return print_json(found)
    nothing = "No lessons yet. One is learned when a command fails and the agent gets past it."
    click.echo("\n\n".join(map(_described, found.lessons)) or nothing)


def costliest(home: Home, scopes: Collection[str]) -> str:
    """Give the top few of these scopes, or nothing."""
    found = ask(home, LessonsRequest(scopes=scopes)).lessons if scopes else []
    if not (top := found[:_SHOWN_BY_SETUP]):
        return ""
    heading = click.style("Mistakes that your agents will now be warned of", bold=True)
    return "\n\n".join((heading, *map(_described, top)))


def _described(lesson: LessonSummary) -> str:
    cost = f"{counted(lesson.failures, 'failure')} in {counted(lesson.sessions, 'session')}"
    remarks = [f"last on {lesson.last_at:%Y-%m-%d}"]
    if lesson.strength < 1:
        remarks.append("in doubt")
    if lesson.of_machine:
        remarks.append("from other projects")
    lines = (f"  {plain(line)}" for line in lesson.text.splitlines())
    return "\n".join((f"{plain(lesson.id)}  {cost}  {dim(', '.join(remarks))}", *lines))
