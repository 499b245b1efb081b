"""The command `mirror`."""

import json
import time
from collections import Counter
from pathlib import Path

import click

from memorax import sdk
from memorax_notebook.mirror import lifecycle
from memorax_notebook.mirror.comparison import GRACE_SECONDS
from memorax_notebook.mirror.ledger import Mirror, Presence, active_mirrors, read_ledger
from memorax_notebook.mirror.problems import problems_of
from memorax_notebook.mirror.sync import lock, sync

_DONE = {
    "written": "written",
    "read": "taken in",
    "removed": "removed",
    "forgotten": "deleted by hand, and so forgotten",
}


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False))
@click.option("--stop", is_flag=True, help="Stop this project's mirror, or DIR. The files stay.")
@sdk.json_option
@click.pass_obj
def mirror(host: sdk.Host, folder: str | None, stop: bool, as_json: bool) -> None:
    """Keep notes, tasks and saved facts in step with a folder of Markdown files.

    Markdown files that are already in DIR become notes. Without DIR, sync and show the state.
    The exit status is 1 while the mirror is paused. The JSON has "folder" (null without a mirror),
    "files" and "problems", each with "problem" and "hint".
    """
    if folder == "":
        raise click.UsageError("DIR is empty.")
    if not stop:
        host.scopes()  # a project that has just gained a remote moves first
    with lock(host):
        if stop:
            return _report_none(lifecycle.stop(host, Path(folder) if folder else None), as_json)
        # The backend's pass may have yet to follow such a move.
        for each in [] if lifecycle.mirror_of(host) else active_mirrors(host):
            if each.root == str(host.project.main_root):
                sync(host, each)
        state = lifecycle.start(host, Path(folder)) if folder else lifecycle.mirror_of(host)
        if not state:
            return _report_none(None, as_json)
        state, counts = sync(host, state)
        if not (state.seen or state.error):
            time.sleep(GRACE_SECONDS)
            state, more = sync(host, state)
            counts += more
    host.wake()
    _report(host, state, counts, as_json)
    if state.error:
        raise click.exceptions.Exit(1)


def _report_none(stopped: Mirror | None, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"folder": None}))
    elif stopped:
        click.echo(sdk.plain(f"Stopped. The files in {stopped.folder} stay as they are."))
    else:
        click.echo("This project has no mirror. Start one with `memorax mirror DIR`.")


def _report(host: sdk.Host, state: Mirror, counts: Counter[str], as_json: bool) -> None:
    entries, problems = read_ledger(host, state).entries.values(), problems_of(host, state)
    files = sum(entry.presence is Presence.PRESENT for entry in entries)
    if as_json:
        listed = [{"problem": each.problem, "hint": each.hint} for each in problems]
        return click.echo(json.dumps({"folder": state.folder, "files": files, "problems": listed}))
    if not state.error:
        done = "; ".join(f"{counts[name]} {words}" for name, words in _DONE.items() if counts[name])
        line = f"{state.folder}: {sdk.counted(files, 'file')} in step"
        click.echo(sdk.plain(f"{line} ({done})." if done else f"{line}."))
    for each in problems:
        click.echo(f"{each.problem}\n  hint: {each.hint}")
