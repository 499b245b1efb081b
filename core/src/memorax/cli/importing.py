import os
from pathlib import Path

import click

from memorax import sdk
from memorax.capture.commits import read_commits
from memorax.capture.import_file import read_records
from memorax.cli.importer import Importer
from memorax.cli.output import json_option, print_json
from memorax.lifecycle.past import find_past
from memorax.plugins.discovery import discover
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home


@click.command("import")
@click.argument(
    "path", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--client", metavar="ID", help="Read this client's record at PATH, or all its past.")
@click.option("--git", "from_git", is_flag=True, help="Read this repository's commits.")
@click.option("--all", "own_scopes", is_flag=True, help='Put each line into its own "scope".')
@json_option
@click.pass_obj
def import_memories(
    home: Home,
    path: Path | None,
    client: str | None,
    from_git: bool,
    own_scopes: bool,
    as_json: bool,
) -> None:
    """Import a JSON Lines file, a client's sessions or git history.

    What is already stored is skipped, so an interrupted import can simply be run again.
    """
    if from_git == bool(path or client) or (own_scopes and (client or from_git)):
        raise click.UsageError("give FILE.jsonl [--all], or --client ID [PATH], or --git.")
    importer = Importer(home)
    if client:
        adapter = discover().adapter(client)
        if not adapter.has_history:
            raise MemoraxError(
                f"{adapter.client.name} keeps no readable record of past sessions.",
                "its turns are captured from `memorax setup` on.",
            )
        if path:
            found = adapter.sessions(path.absolute())
            importer.report(each for each in found if isinstance(each, sdk.Damaged))
            sessions = [(adapter, each) for each in found if isinstance(each, sdk.PastSession)]
            importer.sessions(sessions, into=os.getcwd())
        else:
            past = find_past(home, [adapter])
            importer.report(past.damaged)
            importer.withheld = past.withheld
            importer.sessions(pair for project in past.projects for pair in project.sessions)
    elif path:
        importer.records(read_records(path, own_scopes=own_scopes), own_scopes=own_scopes)
    else:
        importer.records(read_commits(Path.cwd()))
    importer.wait_for_vectors()
    if as_json:
        counts = {name: importer.outcomes[name] for name in ("stored", "replaced", "unchanged")}
        print_json({**counts, "damaged": codec.converter.unstructure(importer.damaged)})
    else:
        click.echo(importer.summary())
    if path and importer.damaged:
        raise click.exceptions.Exit(1)
