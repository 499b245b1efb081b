"""`memorax forget` and `restore`."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import attrs
import click

from memorax.api.memories import ForgetRequest, RestoreRequest
from memorax.cli.options import confirm, yes_option
from memorax.cli.output import report
from memorax.connection.client import ask
from memorax.settings.home import Home
from memorax.text.display import counted, json_option, plain

_Command = TypeVar("_Command", bound=Callable[..., None])


def _selecting(command: _Command) -> _Command:
    command = click.option("--scope", "whole_scope", is_flag=True, help="All of this project.")(
        command
    )
    command = click.option("--session", default="", metavar="ID", help="All of a session.")(command)
    return click.argument("ids", metavar="[ID]...", nargs=-1)(command)


def _check_selection(ids: tuple[str, ...], session: str, whole_scope: bool) -> None:
    if [bool(ids), bool(session), whole_scope].count(True) != 1:
        raise click.UsageError("give ids, or --session ID, or --scope.")


@click.command()
@_selecting
@click.option("--erase", is_flag=True, help="Take the text off the disk, for good.")
@yes_option
@json_option
@click.pass_obj
def forget(
    home: Home,
    ids: tuple[str, ...],
    session: str,
    whole_scope: bool,
    erase: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Hide memories from search, recall and export. No import brings them back."""
    _check_selection(ids, session, whole_scope)
    request = ForgetRequest(ids, session=session, whole_scope=whole_scope, erase=erase)
    if (erase or not ids) and not yes:
        found = ask(home, attrs.evolve(request, dry_run=True))
        verb = "erase for good" if erase else "hide"
        backups = f", and delete {counted(found.backups, 'automatic backup')}"
        memories = counted(found.count, "memory", "memories")
        confirm(f"This will {verb} {memories}{backups * bool(found.backups)}.")
    done = ask(home, request)
    memories = counted(done.count, "memory", "memories")
    copies = "".join(f"\n  {plain(copy)}" for copy in done.out_of_reach)
    erased = f"Erased {memories}. MemoraX cannot reach copies in:{copies}"
    report(
        done,
        erased if erase else f"Forgot {memories}. `memorax restore` undoes it.",
        as_json=as_json,
    )


@click.command()
@_selecting
@click.option("--yes", "-y", is_flag=True, hidden=True)
@json_option
@click.pass_obj
def restore(
    home: Home, ids: tuple[str, ...], session: str, whole_scope: bool, yes: bool, as_json: bool
) -> None:
    """Bring back forgotten memories or, by id, superseded and archived ones."""
    _check_selection(ids, session, whole_scope)
    # The first release's spelling of `load-backup`.
    if len(ids) == 1 and (ids[0].lower().endswith(".zip") or zipfile.is_zipfile(ids[0])):
        from memorax.cli.backups import load_backup

        click.get_current_context().invoke(load_backup, file=Path(ids[0]), yes=yes, as_json=as_json)
        return
    done = ask(home, RestoreRequest(ids, session=session, whole_scope=whole_scope))
    report(done, f"Restored {counted(done.count, 'memory', 'memories')}.", as_json=as_json)
