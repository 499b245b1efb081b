import functools

import click

from memorax.cli.consent import agreed, yes_option
from memorax.cli.output import json_option, plain, print_json, warn
from memorax.lifecycle import control
from memorax.lifecycle.integration import Integration
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home


@click.command()
@yes_option
@json_option
@click.pass_obj
def uninstall(home: Home, yes: bool, as_json: bool) -> None:
    """Take MemoraX out of every client and stop it. Memories are kept."""
    say = functools.partial(click.echo, err=as_json)
    connected, failed = [], False
    for adapter in discover().adapters:
        try:
            integration = Integration.of(home, adapter)
            if paths := integration.present():
                connected.append(integration)
                files = ", ".join(map(str, paths))
                say(plain(f"{adapter.client.name}: remove our entries from {files}"))
        except MemoraxError as error:
            warn("error", str(error), error.hint)
            failed = True
    applied = agreed("Remove MemoraX from your agents and stop it?", yes=yes, as_json=as_json)
    if applied:
        control.stop(home)
        for integration in connected:
            integration.undo()
        say(plain(f"MemoraX is stopped. Your memories stay in {home.root}"))
    if as_json:
        print_json({"applied": applied, "clients": [each.adapter.client.id for each in connected]})
    if failed:
        raise click.exceptions.Exit(1)
