"""`memorax backup` and `load-backup`."""

import os
import time
from pathlib import Path

import click

from memorax.api.backend import BackupRequest, CountsRequest
from memorax.cli.options import confirm, yes_option
from memorax.cli.output import report
from memorax.connection import lock
from memorax.connection.client import ask
from memorax.lifecycle import control
from memorax.settings.errors import MemoraxError
from memorax.settings.home import CONNECTION, Home
from memorax.store.backups import automatic_backups, stage_restore, write_backup
from memorax.store.format import FORMAT_VERSION, format_of
from memorax.text.display import counted, json_option, plain


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default=".")
@json_option
@click.pass_obj
def backup(home: Home, file: Path, as_json: bool) -> None:
    """Write all memories and settings to a zip file. `load-backup` brings them back.

    Given a folder, or nothing, the file is named after the time.
    """
    if file.is_dir():
        file /= f"memorax-{time.strftime('%Y%m%d-%H%M%S')}.zip"
    if file.exists():
        raise MemoraxError(f"{file} exists. It was not changed.", "give another name.")
    if file.resolve().is_relative_to(Path(home.root).resolve()):
        raise MemoraxError("a backup cannot lie in the MemoraX home.", "give another folder.")
    if not os.path.isdir(home.store):
        raise MemoraxError(f"there are no memories in {home.root} yet.")
    # Starting a backend for this would end a `stop`, and fail just when a backup matters most.
    # An older home is the exception: its migration takes in files that lie outside it.
    if (format_of(home) or FORMAT_VERSION) < FORMAT_VERSION:
        with control.keeping_a_stop(home):
            ask(home, BackupRequest(str(file.absolute())))
    elif (held := lock.acquire(home.lock)) is None:
        ask(home, BackupRequest(str(file.absolute())))
    else:
        try:
            Path(home.port).unlink(missing_ok=True)  # with the lock held, hooks would trust it
            write_backup(home, file)
        finally:
            os.close(held)
    message = f"Wrote {plain(str(file.absolute()))}. The file is not encrypted."
    report({"path": str(file.absolute())}, message, as_json=as_json)


@click.command("load-backup")
@click.argument("file", type=click.Path(path_type=Path))
@yes_option
@json_option
@click.pass_obj
def load_backup(home: Home, file: Path, yes: bool, as_json: bool) -> None:
    """Go back to a backup. The present memories are backed up first."""
    format_of(home)
    if not file.is_file():
        raise MemoraxError(f"there is no file {file}.", "give one that `memorax backup` wrote.")
    plan = f"This replaces the memories of all projects with those in {plain(str(file))}."
    if not yes:
        confirm(f"{plan} The present ones are backed up.")
    earlier = automatic_backups(home)
    was_connected = any(Path(home.extensions).glob(f"*/{CONNECTION}/*.json"))
    with control.one_at_a_time(home), control.keeping_a_stop(home):
        stage_restore(home, file)
        control.end_backend(home)
        count = sum(ask(home, CountsRequest()).memories.values())
    # A backup of an older format is backed up too, before its migration.
    made = (str(path) for path in automatic_backups(home) if path not in earlier)
    replaced = next((path for path in made if path.endswith("-before-restore.zip")), None)
    message = f"Restored {counted(count, 'memory', 'memories')}."
    if replaced:
        message += f" What was here before is in {plain(replaced)}"
    if was_connected:
        message += "\nConnections to a team or the hosted service have ended; make them again."
    report({"count": count, "replaced": replaced}, message, as_json=as_json)
