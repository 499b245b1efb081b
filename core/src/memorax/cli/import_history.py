"""`memorax import --list` and `--undo`."""

import click

from memorax.api.imports import ImportsRequest, UndoImportRequest, Undone
from memorax.cli.options import confirm
from memorax.cli.output import dim, local_time, print_json, report
from memorax.connection.client import ask
from memorax.settings.home import Home
from memorax.text.display import counted, plain

_WHEN = "%Y-%m-%d %H:%M"


def list_imports(home: Home, *, everywhere: bool, as_json: bool) -> None:
    found = ask(home, ImportsRequest(everywhere=everywhere))
    if as_json:
        return print_json(found)
    for each in found.imports:
        start = f"{click.style(each.id, fg='cyan')}  {dim(local_time(each.at, _WHEN))}"
        source = each.source + f" in {each.folder}" * everywhere
        source += " (follows new commits)" * each.follows
        click.echo(f"{start}  {_memories(each.memories):>15}  {plain(source)}")
    if not found.imports:
        click.echo("No imports." if everywhere else "No imports in this project; --all shows all.")


def undo_import(home: Home, wanted: str, *, yes: bool, as_json: bool) -> None:
    if not yes:
        found = ask(home, UndoImportRequest(id=wanted, dry_run=True))
        confirm(f"This will take back {_extent(found)}.")
        wanted = found.id  # another import may have begun while the question stood
    done = ask(home, UndoImportRequest(id=wanted))
    lines = [f"Took back {_extent(done)}."]
    if done.kept:
        lines.append(f"Kept {_memories(done.kept)} edited, pinned or otherwise changed since.")
    if done.stopped_following:
        lines.append("New commits no longer arrive by themselves.")
    report(done, "\n".join(lines), as_json=as_json)


def _memories(count: int) -> str:
    return counted(count, "memory", "memories")


def _extent(undone: Undone) -> str:
    projects = f" in {undone.projects} projects" * (undone.projects > 1)
    which = f"{undone.id} ({plain(undone.source)}, {local_time(undone.at, _WHEN)})"
    return f"{_memories(undone.count)}{projects} of the import {which}"
