import os
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from memorax.cli.consent import yes_option
from memorax.cli.output import counted, json_option, plain, report
from memorax.connection.calls import Json, call
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_Command = TypeVar("_Command", bound=Callable[..., None])


def _selecting(command: _Command) -> _Command:
    command = click.option("--scope", "whole_scope", is_flag=True, help="All of this project.")(
        command
    )
    command = click.option("--session", default="", metavar="ID", help="All of a session.")(command)
    return click.argument("ids", metavar="[ID]...", nargs=-1)(command)


def _selection(ids: tuple[str, ...], session: str, whole_scope: bool) -> Json:
    if [bool(ids), bool(session), whole_scope].count(True) != 1:
        raise click.UsageError("give ids, or --session ID, or --scope.")
    return {"cwd": os.getcwd(), "ids": ids, "session": session, "whole_scope": whole_scope}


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
    request = {**_selection(ids, session, whole_scope), "erase": erase}
    if (erase or not ids) and not yes:
        found = call(home, "forget", {**request, "dry_run": True})
        verb = "erase for good" if erase else "hide"
        backups = f", and delete {counted(found['backups'], 'automatic backup')}"
        memories = counted(found["count"], "memory", "memories")
        plan = f"This will {verb} {memories}{backups * bool(found['backups'])}."
        if not sys.stdin.isatty():
            raise MemoraxError(f"{plan} Nothing was changed.", "add --yes to go ahead.")
        click.confirm(f"{plan} Go ahead?", abort=True, err=True)
    done = call(home, "forget", request)
    memories = counted(done["count"], "memory", "memories")
    copies = "".join(f"\n  {plain(copy)}" for copy in done["out_of_reach"])
    erased = f"Erased {memories}. MemoraX cannot reach copies in:{copies}"
    report(
        done,
        erased if erase else f"Forgot {memories}. `memorax restore` undoes it.",
        as_json=as_json,
    )


@click.command()
@_selecting
@yes_option
@json_option
@click.pass_obj
def restore(
    home: Home, ids: tuple[str, ...], session: str, whole_scope: bool, yes: bool, as_json: bool
) -> None:
    """Bring back forgotten memories or, by id, superseded and archived ones.

    Given the zip file of a backup in place of ids, go back to it.
    """
    selection = _selection(ids, session, whole_scope)
    if len(ids) == 1 and (ids[0].lower().endswith(".zip") or zipfile.is_zipfile(ids[0])):
        from memorax.cli.safekeeping import restore_backup

        return restore_backup(home, Path(ids[0]), yes=yes, as_json=as_json)
    done = call(home, "restore", selection)
    report(done, f"Restored {counted(done['count'], 'memory', 'memories')}.", as_json=as_json)
