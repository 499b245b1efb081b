"""`memorax uninstall`."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager

import click

from memorax.cli.clients import adapters_named, client_option
from memorax.cli.options import agreed, yes_option
from memorax.cli.output import print_json, warn
from memorax.lifecycle import control
from memorax.lifecycle.integration import disconnect, in_every_profile
from memorax.lifecycle.purge import purge
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.display import json_option, plain


@click.command()
@client_option("Only from this one; the others go on.")
@click.option("--purge", "purging", is_flag=True, help="Also delete all memories and settings.")
@yes_option
@json_option
@click.pass_obj
def uninstall(home: Home, wanted: tuple[str, ...], purging: bool, yes: bool, as_json: bool) -> None:
    """Take MemoraX out of every client and stop it. Memories are kept."""
    if wanted and purging:
        raise click.UsageError("--purge deletes what all clients share, so it takes no --client.")
    say = functools.partial(click.echo, err=as_json)
    plugins = discover()
    integrations, connected = [], []
    errors: list[MemoraxError] = []
    for adapter in adapters_named(plugins, wanted) or plugins.connectable:
        with _reported(errors):
            profiles = in_every_profile(home, adapter)
            if paths := [path for each in profiles for path in each.present()]:
                connected.append(adapter.client.id)
                files = ", ".join(map(str, paths))
                say(plain(f"{adapter.client.name}: remove our entries from {files}"))
            integrations.append(profiles)
    question = "Go ahead?" if wanted else "Remove MemoraX from your agents and stop it?"
    applied, purged = agreed(question, yes=yes, as_json=as_json), False
    if applied:
        with control.one_at_a_time(home):
            # Sessions that are open keep their hooks, which must do nothing from now on.
            if wanted:
                control.stop_clients(home, wanted)
            else:
                control.stop(home)
            for profiles in integrations:
                with _reported(errors):
                    disconnect(profiles)
        question = plain(f"Delete all memories, settings and backups in {home.root} for good?")
        purged = (
            purging and not errors and agreed(question, yes=yes, as_json=as_json, default=False)
        )
        if purged:
            left = purge(home)
            say("MemoraX is stopped, and its data is deleted.")
            for path in left:
                say(plain(f"Kept, as MemoraX did not make it: {path}"))
        else:
            say(plain(f"{'MemoraX is stopped. ' * (not wanted)}Your memories stay in {home.root}"))
    if as_json:
        print_json({"applied": applied, "clients": connected, "purged": purged})
    if errors:
        raise click.exceptions.Exit(1)


@contextmanager
def _reported(errors: list[MemoraxError]) -> Iterator[None]:
    """One client's trouble keeps no other connected."""
    try:
        yield
    except MemoraxError as error:
        warn("error", str(error), error.hint)
        errors.append(error)
