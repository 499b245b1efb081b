"""`memorax pin`, `feedback`, `move`, `conflicts` and `tidy`."""

from pathlib import Path

import click

from memorax.api.curation import (
    ConflictsRequest,
    Judgement,
    JudgeRequest,
    MoveRequest,
    ResolveRequest,
    TidyRequest,
)
from memorax.cli.memories import print_row
from memorax.cli.options import id_argument
from memorax.cli.output import report
from memorax.connection.client import ask
from memorax.settings.home import Home
from memorax.text.display import counted, json_option


@click.command()
@id_argument
@click.option("--undo", is_flag=True, help="Unpin it.")
@json_option
@click.pass_obj
def pin(home: Home, memory_id: str, undo: bool, as_json: bool) -> None:
    """Rank a memory above others that answer about as well."""
    pinned = ask(home, JudgeRequest(memory_id, Judgement.UNPIN if undo else Judgement.PIN))
    report(pinned, "Unpinned." if undo else "Pinned.", as_json=as_json)


@click.command()
@id_argument
@click.argument("verdict", type=click.Choice(["useful", "wrong"]))
@json_option
@click.pass_obj
def feedback(home: Home, memory_id: str, verdict: str, as_json: bool) -> None:
    """Mark a memory useful, or wrong so that it is no longer recalled. Each undoes the other."""
    report(ask(home, JudgeRequest(memory_id, verdict)), f"Marked {verdict}.", as_json=as_json)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option(
    "--to", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A project."
)
@click.option("--global", "everywhere", is_flag=True, help="The scope that every project reads.")
@json_option
@click.pass_obj
def move(
    home: Home, ids: tuple[str, ...], to: Path | None, everywhere: bool, as_json: bool
) -> None:
    """Move memories to another scope."""
    if bool(to) == everywhere:
        raise click.UsageError("give either --to FOLDER or --global.")
    moved = ask(home, MoveRequest(ids, str(to.absolute()) if to else ""))
    report(moved, f"Moved {counted(len(moved.memories), 'memory', 'memories')}.", as_json=as_json)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def conflicts(ctx: click.Context, as_json: bool) -> None:
    """List saved facts so close that one may have overtaken the other."""
    if ctx.invoked_subcommand:
        return
    found = ask(ctx.obj, ConflictsRequest())
    for pair in () if as_json else found.conflicts:
        for memory in pair:
            print_row(memory)
        click.echo()
    advice = "Decide with `memorax conflicts resolve KEEP OTHER [--keep-both]`."
    report(found, advice if found.conflicts else "No conflicts.", as_json=as_json)


@conflicts.command()
@click.argument("keep")
@click.argument("other")
@click.option("--keep-both", is_flag=True, help="They do not conflict.")
@json_option
@click.pass_obj
def resolve(home: Home, keep: str, other: str, keep_both: bool, as_json: bool) -> None:
    """Let the memory KEEP supersede OTHER."""
    resolved = ask(home, ResolveRequest(keep, other, keep_both=keep_both))
    # Where it wins over a global one, it is itself the memory that changes.
    where = " in this project only" * (not resolved.memories[0].id.startswith(other))
    outcome = "Both stay." if keep_both else f"{keep} supersedes {other}{where}."
    report(resolved, outcome, as_json=as_json)


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would happen.")
@click.option("--undo", is_flag=True, help="Bring back all that is archived.")
@json_option
@click.pass_obj
def tidy(home: Home, dry_run: bool, undo: bool, as_json: bool) -> None:
    """Archive duplicates and filler such as "continue"."""
    tidied = ask(home, TidyRequest(dry_run=dry_run, undo=undo))
    verbs = ("Would bring back", "Brought back") if undo else ("Would archive", "Archived")
    duplicates, filler = len(tidied.duplicates), len(tidied.filler)
    what = f"{counted(duplicates, 'duplicate')} and {counted(filler, 'filler turn')}"
    advice = " `memorax tidy --undo` brings them back." * (not undo and not dry_run)
    report(tidied, f"{verbs[not dry_run]} {what}.{advice}", as_json=as_json)
