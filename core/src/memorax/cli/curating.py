"""Adding memories and keeping them true."""

import os
import sys
from pathlib import Path

import click

from memorax.cli.output import counted, dim, json_option, print_row, report
from memorax.connection.calls import Json, call
from memorax.settings.home import Home

id_argument = click.argument("memory_id", metavar="ID")


def _ask(home: Home, operation: str, **request: object) -> Json:
    return call(home, operation, {"cwd": os.getcwd(), **request})


def _text(argument: str) -> str:
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace") if argument == "-" else argument


@click.command()
@click.argument("text")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it concerns.")
@click.option("--supersedes", default="", metavar="ID", help="The memory that this replaces.")
@click.option("--global", "everywhere", is_flag=True, help="It holds in every project.")
@json_option
@click.pass_obj
def add(
    home: Home, text: str, files: tuple[str, ...], supersedes: str, everywhere: bool, as_json: bool
) -> None:
    """Remember TEXT. With - it is read from standard input."""
    added = _ask(
        home, "add", text=_text(text), files=files, supersedes=supersedes, everywhere=everywhere
    )
    report(added, f"Remembered as {added['id']}.", as_json=as_json)
    if added["similar"] and not as_json:
        click.echo("These are similar:")
        for memory in added["similar"]:
            print_row(memory)
        click.echo(dim(f"If it replaces one: memorax conflicts resolve {added['id']} ID"))


@click.command()
@id_argument
@click.argument("text")
@click.option(
    "--expect", type=click.IntRange(min=1), metavar="VERSION", help="Refuse at any other version."
)
@json_option
@click.pass_obj
def edit(home: Home, memory_id: str, text: str, expect: int | None, as_json: bool) -> None:
    """Replace a memory's text, or a turn's answer. The old one stays in its history."""
    edited = _ask(home, "edit", id=memory_id, text=_text(text), expected_revision=expect)
    report(edited, "Edited. `memorax why` shows the history.", as_json=as_json)


@click.command()
@id_argument
@click.option("--undo", is_flag=True, help="Unpin it.")
@json_option
@click.pass_obj
def pin(home: Home, memory_id: str, undo: bool, as_json: bool) -> None:
    """Rank a memory above others that answer about as well."""
    pinned = _ask(home, "judge", id=memory_id, verdict="unpin" if undo else "pin")
    report(pinned, "Unpinned." if undo else "Pinned.", as_json=as_json)


@click.command()
@id_argument
@click.argument("verdict", type=click.Choice(["useful", "wrong"]))
@json_option
@click.pass_obj
def feedback(home: Home, memory_id: str, verdict: str, as_json: bool) -> None:
    """Mark a memory useful, or wrong so that it is no longer recalled. Each undoes the other."""
    report(
        _ask(home, "judge", id=memory_id, verdict=verdict), f"Marked {verdict}.", as_json=as_json
    )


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
    moved = _ask(home, "move", ids=ids, to=str(to.absolute()) if to else "")
    report(
        moved, f"Moved {counted(len(moved['memories']), 'memory', 'memories')}.", as_json=as_json
    )


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def conflicts(ctx: click.Context, as_json: bool) -> None:
    """List saved facts so close that one may have overtaken the other."""
    if ctx.invoked_subcommand:
        return
    found = _ask(ctx.obj, "conflicts")
    for pair in () if as_json else found["conflicts"]:
        for memory in pair:
            print_row(memory)
        click.echo()
    advice = "Decide with `memorax conflicts resolve KEEP OTHER [--keep-both]`."
    report(found, advice if found["conflicts"] else "No conflicts.", as_json=as_json)


@conflicts.command()
@click.argument("keep")
@click.argument("other")
@click.option("--keep-both", is_flag=True, help="They do not conflict.")
@json_option
@click.pass_obj
def resolve(home: Home, keep: str, other: str, keep_both: bool, as_json: bool) -> None:
    """Let the memory KEEP supersede OTHER."""
    resolved = _ask(home, "resolve", keep=keep, other=other, keep_both=keep_both)
    report(resolved, "Both stay." if keep_both else f"{keep} supersedes {other}.", as_json=as_json)


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would happen.")
@click.option("--undo", is_flag=True, help="Bring back all that is archived.")
@json_option
@click.pass_obj
def tidy(home: Home, dry_run: bool, undo: bool, as_json: bool) -> None:
    """Archive duplicates and filler such as "continue"."""
    tidied = _ask(home, "tidy", dry_run=dry_run, undo=undo)
    verbs = ("Would bring back", "Brought back") if undo else ("Would archive", "Archived")
    duplicates, filler = len(tidied["duplicates"]), len(tidied["filler"])
    what = f"{counted(duplicates, 'duplicate')} and {counted(filler, 'filler turn')}"
    advice = " `memorax tidy --undo` brings them back." * (not undo and not dry_run)
    report(tidied, f"{verbs[not dry_run]} {what}.{advice}", as_json=as_json)
