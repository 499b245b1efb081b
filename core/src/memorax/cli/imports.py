"""`memorax import`."""

import os
from datetime import datetime
from pathlib import Path

import click

from memorax import sdk
from memorax.capture.import_file import read_records
from memorax.cli import other_memories
from memorax.cli.import_history import list_imports, undo_import
from memorax.cli.importer import Importer
from memorax.cli.options import yes_option
from memorax.cli.output import print_json, warn
from memorax.importers.kinds import KINDS
from memorax.lifecycle.past_sessions import find_past
from memorax.lifecycle.reader_revisions import note_read
from memorax.lifecycle.setup_record import connected_clients
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.dates import parse_date
from memorax.text.display import json_option

_LATEST = "latest"


def _date(ctx: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else parse_date(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _folders(ctx: click.Context, option: click.Parameter, pairs: list[str]) -> dict[str, Path]:
    folders = {}
    for name, sign, folder in (pair.partition("=") for pair in pairs):
        folders[name] = Path(folder).expanduser().absolute()
        if not (sign and folder and folders[name].is_dir()):
            raise click.BadParameter(f"give {name}=FOLDER, with a folder that exists.")
    return folders


@click.command("import")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--client", metavar="ID", help="Read this client's record at PATH, or all its past.")
@click.option("--git", "from_git", is_flag=True, help="Read this repository's commits.")
@click.option(
    "--from", "kind", type=click.Choice(list(KINDS)), help="Read another tool's memory, or notes."
)
@click.option(
    "--project",
    "folders",
    multiple=True,
    metavar="NAME=FOLDER",
    callback=_folders,
    help="With --from: where the project of this name is.",
)
@click.option("--dry-run", is_flag=True, help="With --from: only show what would go where.")
@click.option(
    "--missed", is_flag=True, help="Add the turns that an earlier version could not read."
)
@click.option(
    "--all",
    "own_scopes",
    is_flag=True,
    help='Put each line into its own "scope". With --list: of all projects.',
)
@click.option("--since", metavar="DATE", callback=_date, help="With --git: only from then on.")
@click.option("--no-follow", is_flag=True, help="With --git: let no new commit arrive by itself.")
@click.option("--list", "lists", is_flag=True, help="Show this project's imports, newest first.")
@click.option(
    "--undo",
    is_flag=False,
    flag_value=_LATEST,
    metavar="[ID]",
    help="Take back this import, or this project's latest.",
)
@yes_option
@json_option
@click.pass_obj
def import_memories(
    home: Home,
    path: Path | None,
    client: str | None,
    from_git: bool,
    kind: str | None,
    folders: dict[str, Path],
    dry_run: bool,
    missed: bool,
    own_scopes: bool,
    since: datetime | None,
    no_follow: bool,
    lists: bool,
    undo: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Import a JSON file, a client's sessions, git history or another tool's memory.

    What is already stored is skipped, so an interrupted import can simply be run again.
    After --git, the project's new commits arrive by themselves.
    """
    if (since or no_follow) and not from_git:
        raise click.UsageError("--since and --no-follow go with --git.")
    if (folders or dry_run) and not kind:
        raise click.UsageError("--project and --dry-run go with --from.")
    if kind:
        if client or from_git or missed or own_scopes or lists or undo is not None:
            raise click.UsageError(
                "--from takes only a PATH, --project, --dry-run, --yes and --json."
            )
        return _import_from(home, kind, path, folders, dry_run=dry_run, yes=yes, as_json=as_json)
    if path and path.is_dir():
        raise click.UsageError(f"{path} is a folder. For notes, add --from markdown.")
    reads = path or client or from_git or missed
    if undo is not None:
        if reads or lists or own_scopes or not undo:
            raise click.UsageError("--undo takes only an import's id, --yes and --json.")
        return undo_import(home, "" if undo == _LATEST else undo, yes=yes, as_json=as_json)
    if lists:
        if reads:
            raise click.UsageError("--list takes only --all and --json.")
        return list_imports(home, everywhere=own_scopes, as_json=as_json)
    if missed and (path or from_git or own_scopes):
        raise click.UsageError("--missed takes no other option than --client ID.")
    if from_git == bool(path or client or missed) or (own_scopes and (client or from_git)):
        raise click.UsageError(
            "give FILE.jsonl [--all], --client ID [PATH], --from KIND [PATH], --git, --missed, "
            "--list or --undo."
        )
    words = ["--git" * from_git, f"--since {since:%Y-%m-%d}" if since else "", "--missed" * missed]
    words += [f"--client {client}" if client else "", str(path.absolute()) if path else ""]
    importer = Importer(
        home, " ".join(filter(None, [*words, "--all" * own_scopes])), only_missed=missed
    )
    if client and path:
        _import_record(importer, _with_history(client), path)
    elif client:
        _import_past(home, importer, [_with_history(client)])
    elif missed:
        connected = connected_clients(home)
        adapters = [each for each in discover().adapters if each.client.id in connected]
        _import_past(home, importer, adapters)
    elif path:
        importer.records(read_records(path, own_scopes=own_scopes), own_scopes=own_scopes)
    else:
        importer.commits(since, follow=not no_follow)
    _finish(importer, as_json=as_json)
    if path and importer.report.damaged:
        raise click.exceptions.Exit(1)


def _import_from(
    home: Home,
    kind: str,
    path: Path | None,
    folders: dict[str, Path],
    *,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    source = other_memories.read_source(kind, path)
    placement = other_memories.place(home, source, folders, may_ask=not (yes or dry_run))
    if dry_run:
        return other_memories.preview(source, placement, as_json=as_json)
    importer = Importer(home, f"--from {kind} {path.absolute() if path else ''}".strip())
    other_memories.store(importer, source, placement)
    _finish(importer, as_json=as_json)
    found_no_project = placement.undecided and not placement.shares
    if found_no_project or (path and importer.report.damaged):
        raise click.exceptions.Exit(1)


def _finish(importer: Importer, *, as_json: bool) -> None:
    importer.wait_for_vectors()
    if as_json:
        print_json(importer.report.json())
    else:
        click.echo(importer.report.text())
        if way_back := importer.report.way_back():
            click.echo(way_back, err=True)  # scripts may compare the standard output


def _with_history(client: str) -> Adapter:
    adapter = discover().adapter(client)
    if not adapter.has_history:
        raise MemoraxError(
            f"{adapter.client.name} keeps no readable record of past sessions.",
            "its turns are captured from `memorax setup` on.",
        )
    return adapter


def _import_record(importer: Importer, adapter: Adapter, path: Path) -> None:
    found = adapter.sessions(path.absolute())
    if not found:
        warn("warning", f"{path} holds no session: nothing was said in it, or it is a subagent's.")
    importer.leave_out(each for each in found if isinstance(each, sdk.Damaged))
    sessions = [(adapter, each) for each in found if isinstance(each, sdk.PastSession)]
    importer.sessions(sessions, into=os.getcwd())


def _import_past(home: Home, importer: Importer, adapters: list[Adapter]) -> None:
    past = find_past(home, adapters)
    if not (past.projects or past.damaged or past.withheld):
        folders = ", ".join(str(each.client.config_home) for each in adapters)
        warn("warning", f"no past session was found in {folders or 'a connected client'}.")
    importer.leave_out(past.damaged)
    importer.report.withheld = len(past.withheld)
    importer.sessions(pair for project in past.projects for pair in project.sessions)
    note_read(home, adapters)
