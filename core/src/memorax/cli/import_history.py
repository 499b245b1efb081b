"""`memorax import --list` and `--undo`."""

import os
import sys

import click

from memorax.cli.output import counted, dim, local_time, plain, print_json, report
from memorax.connection.calls import Json, call
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_WHEN = "%Y-%m-%d %H:%M"


def list_imports(home: Home, *, everywhere: bool, as_json: bool) -> None:
    found = call(home, "imports", {"cwd": os.getcwd(), "everywhere": everywhere})
    if as_json:
        return print_json(found)
    for each in found["imports"]:
        start = f"{click.style(each['id'], fg='cyan')}  {dim(local_time(each['at'], _WHEN))}"
        source = each["source"] + f" in {each['folder']}" * everywhere
        source += " (follows new commits)" * each["follows"]
        click.echo(f"{start}  {_memories(each['memories']):>15}  {plain(source)}")
    if not found["imports"]:
        click.echo("No imports." if everywhere else "No imports in this project; --all shows all.")


def undo_import(home: Home, wanted: str, *, yes: bool, as_json: bool) -> None:
    request = {"cwd": os.getcwd(), "id": wanted}
    if not yes:
        found = call(home, "undo-import", {**request, "dry_run": True})
        plan = f"This will take back {_extent(found)}."
        if not sys.stdin.isatty():
            raise MemoraxError(f"{plan} Nothing was changed.", "add --yes to go ahead.")
        click.confirm(f"{plan} Go ahead?", abort=True, err=True)
        request["id"] = found["id"]  # another import may have begun while the question stood
    done = call(home, "undo-import", request)
    lines = [f"Took back {_extent(done)}."]
    if done["kept"]:
        lines.append(f"Kept {_memories(done['kept'])} edited, pinned or otherwise changed since.")
    if done["stopped_following"]:
        lines.append("New commits no longer arrive by themselves.")
    report(done, "\n".join(lines), as_json=as_json)


def _memories(count: int) -> str:
    return counted(count, "memory", "memories")


def _extent(undone: Json) -> str:
    projects = f" in {undone['projects']} projects" * (undone["projects"] > 1)
    which = f"{undone['id']} ({plain(undone['source'])}, {local_time(undone['at'], _WHEN)})"
    return f"{_memories(undone['count'])}{projects} of the import {which}"
