"""The `memorax handoff` commands."""

import json

import click

from memorax import sdk
from memorax.builtin.handoff import notes

task_option = click.option("--task", default="", help="A name, if the branch has several tasks.")


@click.group(invoke_without_command=True)
@click.option("--all", "all_branches", is_flag=True, help="Those of every branch.")
@sdk.json_option
@click.pass_context
def handoff(ctx: click.Context, all_branches: bool, as_json: bool) -> None:
    """Show, save and retire the notes on unfinished tasks."""
    if ctx.invoked_subcommand:
        return None
    live = notes.live_notes(ctx.obj, all_branches=all_branches)
    if as_json:
        rows = [
            {"id": n.id, "branch": n.branch, "updated_at": n.created_at.isoformat(), **n.data}
            for n in live
        ]
        return click.echo(json.dumps({"handoffs": rows}))
    for note in live:
        about = (
            note.id,
            f"{note.created_at.astimezone():%Y-%m-%d}",
            note.branch,
            notes.task_of(note),
        )
        shown = f"{'  '.join(filter(None, about))}\n{note.text}\n"
        click.echo(sdk.plain(shown))
    if not live:
        click.echo("No unfinished task here. Leave a note with `memorax handoff save --goal …`.")


@handoff.command()
@click.option("--goal", help="What the task is for.")
@click.option("--state", help="What is done, and what is not.")
@click.option("--decisions", help="What was decided, and why.")
@click.option("--blockers", help="What stands in the way.")
@click.option("--next", help="The next step.")
@task_option
@sdk.json_option
@click.pass_obj
def save(host: sdk.Host, /, task: str, as_json: bool, **fields: str | None) -> None:
    """Leave or update the note. Fields that are left out stay as they are."""
    saved = notes.save(host, task, {name: v for name, v in fields.items() if v is not None})
    message = "Saved. The next session on this branch begins with it."
    click.echo(json.dumps({"id": saved}) if as_json else message)


@handoff.command()
@task_option
@click.option("--branch", help="Another branch, such as one that is merged and gone.")
@sdk.json_option
@click.pass_obj
def done(host: sdk.Host, task: str, branch: str | None, as_json: bool) -> None:
    """Retire the note of a finished task."""
    retired = notes.finish(host, task, branch)
    click.echo(json.dumps({"id": retired}) if as_json else f"Retired {retired}.")
