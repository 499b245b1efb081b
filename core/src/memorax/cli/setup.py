"""Connecting clients to MemoraX, and taking that back."""

import functools
import sys

import click

from memorax.cli.fetch_model import fetch_or_warn
from memorax.cli.output import json_option, plain, print_json, warn
from memorax.connection.calls import ensure_running
from memorax.lifecycle import control
from memorax.lifecycle.integration import Change, Integration, apply_all
from memorax.lifecycle.launcher import install_launcher
from memorax.plugins.discovery import discover
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_DISCLOSURE = """\
MemoraX stores your prompts, your agents' final answers and the names of the files they edit, with
secrets redacted, on this machine in {home}
It stores no tool output and no reasoning. What it recalls is added to a later prompt, and so goes
to the model provider of the agent that receives it, which may not be the agent that wrote it.
"""

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def _agreed(question: str, *, yes: bool, as_json: bool) -> bool:
    if yes:
        return True
    if sys.stdin.isatty():
        return click.confirm(question, default=True, err=as_json)
    click.echo("Nothing was changed. Run this in a terminal, or add --yes.", err=as_json)
    return False


@click.command()
@click.option(
    "--client", "wanted", multiple=True, metavar="ID", help="Only this one, found or not."
)
@yes_option
@click.option("--dry-run", is_flag=True, help="Only show the plan.")
@json_option
@click.pass_obj
def setup(home: Home, wanted: tuple[str, ...], yes: bool, dry_run: bool, as_json: bool) -> None:
    """Connect the coding agents on this machine. Safe to run again."""
    say = functools.partial(click.echo, err=as_json)
    plugins = discover()
    for plugin in plugins.found:
        if plugin.error:
            warn("warning", f"the plugin {plugin.distribution} was not loaded: {plugin.error}.")
    try:
        chosen = [plugins.adapter(client) for client in dict.fromkeys(wanted)]
    except MemoraxError as error:
        raise click.BadParameter(
            f"{error} To go on, {error.hint}", param_hint="--client"
        ) from error
    chosen = chosen or [adapter for adapter in plugins.adapters if adapter.client.installed]
    integrations = [Integration.of(home, adapter) for adapter in chosen]
    plan = [(integration.adapter.client, integration.missing()) for integration in integrations]

    say(_DISCLOSURE.format(home=plain(home.root)))
    for client, changes in plan:
        say(click.style(plain(client.name), bold=True) + ("" if changes else ": already connected"))
        for change in changes:
            say(plain(f"  {change.path}: {change.description}"))
    if not plan:
        say("No supported agent was found. Run `memorax setup` again once you have one.")

    applied = not dry_run and _agreed("\nGo ahead?", yes=yes, as_json=as_json)
    if applied:
        _apply(home, integrations)
        restart = " Sessions that are open now need a restart." * any(dict(plan).values())
        say(f"\nMemoraX is running.{restart}")
    if as_json:
        clients = [
            {
                "id": client.id,
                "integrated": applied or not changes,
                "changes": codec.converter.unstructure(changes, list[Change]),
            }
            for client, changes in plan
        ]
        print_json({"applied": applied, "home": home.root, "clients": clients})


def _apply(home: Home, integrations: list[Integration]) -> None:
    fetch_or_warn(home)
    # A fresh backend sees the new model and plugins. Clients are touched only once it runs.
    control.stop(home)
    ensure_running(home)
    install_launcher(home)
    apply_all(integrations)
    for integration in integrations:
        for finding in integration.adapter.diagnose():
            warn("note", finding.problem, finding.hint)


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
                say(plain(f"{adapter.client.name}: our entries leave {', '.join(map(str, paths))}"))
        except MemoraxError as error:
            warn("error", str(error), error.hint)
            failed = True
    applied = _agreed("Remove MemoraX from your agents and stop it?", yes=yes, as_json=as_json)
    if applied:
        control.stop(home)
        for integration in connected:
            integration.undo()
        say(plain(f"MemoraX is stopped. Your memories stay in {home.root}"))
    if as_json:
        print_json({"applied": applied, "clients": [each.adapter.client.id for each in connected]})
    if failed:
        raise click.exceptions.Exit(1)
