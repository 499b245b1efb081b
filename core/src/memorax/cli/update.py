"""`memorax update`."""

import shlex

import click

from memorax import __version__
from memorax.cli.output import print_json, report
from memorax.lifecycle import control
from memorax.lifecycle.launcher import launcher_argv
from memorax.lifecycle.origin import find_origin
from memorax.lifecycle.update import Updater
from memorax.settings.home import Home
from memorax.text.display import json_option, plain


@click.command()
@click.option("--dry-run", is_flag=True, help="Only show the source and the installer's commands.")
@click.option("--recover", is_flag=True, help="Only recover from an update that did not finish.")
@json_option
@click.pass_obj
def update(home: Home, dry_run: bool, recover: bool, as_json: bool) -> None:
    """Update MemoraX from where it was installed from. Open sessions go on."""

    def say(text: str) -> None:
        click.echo(plain(text), err=as_json)

    if dry_run and recover:
        raise click.UsageError("--dry-run and --recover do not go together.")
    if dry_run:
        origin = find_origin()
        say(f"MemoraX {__version__} would be updated from {origin.source}, with:")
        for command in origin.commands:
            say(f"  {shlex.join(command)}")
        if as_json:
            print_json({"applied": False, "version": __version__, "source": origin.source})
        return None
    with control.one_at_a_time(home) as turn:
        updater = Updater(home, turn, say)
        if recover:
            recovered = updater.recover()
            message = "MemoraX is whole again." if recovered else "No update is unfinished."
            return report({"recovered": recovered}, message, as_json=as_json)
        updater.recover()
        origin = find_origin()
        rescue = shlex.join([*launcher_argv(home), "--recover"])
        say(f"If this is cut short and `memorax` no longer starts, run: {rescue}")
        version = updater.update(origin)
    response = {"applied": True, "version": version, "source": origin.source}
    report(response, plain(f"MemoraX {version} is installed."), as_json=as_json)
