"""`memorax setup`."""

import functools
import os
import sys
from pathlib import Path

import click

from memorax.cli.clients import adapters_named, client_option
from memorax.cli.fetch_model import fetch_or_warn
from memorax.cli.options import agreed, yes_option
from memorax.cli.other_memories import find_sources, import_sources, list_sources
from memorax.cli.output import print_json, warn
from memorax.cli.past_projects import choose_left_out, import_past, list_projects
from memorax.connection.calls import ensure_running
from memorax.importers.kinds import KINDS
from memorax.lifecycle import control
from memorax.lifecycle.integration import Integration, apply_all
from memorax.lifecycle.launcher import install_launcher
from memorax.lifecycle.past_sessions import find_past
from memorax.lifecycle.reader_revisions import note_first_setup, offer
from memorax.lifecycle.setup_record import SetupRecord, connected_clients, note_offered
from memorax.lifecycle.verification import note_connected
from memorax.plugins.discovery import discover
from memorax.scope.places import read_place
from memorax.scope.rules import switch_for
from memorax.settings.config_file import add_rule
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.display import json_option, plain

_DISCLOSURE = """\
MemoraX stores your prompts and decisions, your agents' final answers, the plans that you approve
and the names of edited files, with secrets redacted, on this machine in {home}
Of a command that failed and was got past, it keeps one line of the error and what worked. It stores
no other tool output, and no reasoning. What it recalls goes to the model provider of the agent that
receives it, which may not be the agent that wrote it.
"""


@click.command()
@client_option("Only this one, found or not.")
@click.option("--no-history", is_flag=True, help="Do not import past sessions or other memories.")
@yes_option
@click.option("--dry-run", is_flag=True, help="Only show the plan.")
@json_option
@click.pass_obj
def setup(
    home: Home, wanted: tuple[str, ...], no_history: bool, yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Connect the coding agents on this machine. Safe to run again."""
    say = functools.partial(click.echo, err=as_json)
    plugins = discover()
    for plugin in plugins.found:
        if plugin.error:
            warn("warning", f"the plugin {plugin.distribution} was not loaded: {plugin.error}.")
    unfinished = SetupRecord.read(home).unfinished
    chosen = adapters_named(plugins, wanted) or [
        each
        for each in plugins.connectable
        if each.client.installed or each.client.id in unfinished
    ]
    integrations = [Integration.of(home, adapter) for adapter in chosen]
    plan = [(integration.adapter.client, integration.missing()) for integration in integrations]

    say(_DISCLOSURE.format(home=plain(home.root)))
    for client, changes in plan:
        say(click.style(plain(client.name), bold=True) + ("" if changes else ": already connected"))
        for change in changes:
            say(plain(f"  {change.path}: {change.description}"))
    if not plan:
        say("No supported agent was found. Run `memorax setup` again once you have one.")

    changed = [each.adapter for each in integrations if each.missing()]
    # A client that only needs further hooks has had its chance to be imported.
    known = connected_clients(home)
    newcomers = [adapter for adapter in changed if adapter.client.id not in known]
    past = find_past(home, [] if no_history else newcomers)
    say(list_projects(past), nl=False)
    offered = SetupRecord.read(home).offered
    kinds = [] if no_history else [kind for kind in KINDS if kind not in offered]
    places = [project.place for project in past.projects if not project.place.gone]
    places += [here] if (here := read_place(Path.cwd())).repository else []
    roots = list(dict.fromkeys(place.main_root for place in places))
    sources = find_sources(kinds, [each for each in chosen if each.has_hooks], roots)
    say(list_sources(sources), nl=False)

    asking = not (dry_run or yes) and sys.stdin.isatty()
    left_out = choose_left_out(past, err=as_json) if asking else []
    is_wanted = not (asking and sources) or click.confirm("Import these too?", True, err=as_json)
    applied = not dry_run and agreed("\nGo ahead?", yes=yes, as_json=as_json)
    if applied:
        with control.one_at_a_time(home):
            for project in left_out:
                add_rule(home, switch_for(project.place))
            _apply(home, integrations)
            for adapter in newcomers:
                note_connected(home, adapter.client.id)
            declined = [session.id for project in left_out for _, session in project.sessions]
            note_first_setup(home, newcomers, not no_history, [*past.withheld, *declined])
            note_offered(home, KINDS if no_history else [source.kind for source in sources])
        if past.projects or past.damaged:
            say(import_past(home, past, left_out))
        if sources and is_wanted:
            say(import_sources(home, sources, may_ask=asking))
        restart = " Sessions that are open now need a restart." * bool(changed)
        say(f"\nMemoraX is running.{restart}")
        if not no_history and (missed := offer(home, chosen)):
            warn("note", missed.problem, missed.hint)
    if as_json:
        clients = [
            {
                "id": client.id,
                "integrated": applied or not changes,
                "changes": changes,
            }
            for client, changes in plan
        ]
        projects = [
            {"path": str(project.place.main_root), "sessions": len(project.sessions)}
            for project in past.projects
        ]
        found = {"clients": clients, "projects": projects, "sources": [s.kind for s in sources]}
        print_json({"applied": applied, "home": home.root, **found})


def _apply(home: Home, integrations: list[Integration]) -> None:
    if os.path.exists(home.updating):
        raise MemoraxError("an update did not finish.", "run `memorax update --recover` first.")
    fetch_or_warn(home)
    # A fresh backend sees the new model and plugins. Clients are touched only once it runs.
    was_stopped = os.path.exists(home.stopped)
    control.end_backend(home)
    try:
        ensure_running(home)
        install_launcher(home)
        apply_all(integrations)
    except BaseException:
        if was_stopped:
            control.stop(home)
        raise
    control.resume_clients(home, (each.adapter.client.id for each in integrations))
    for integration in integrations:
        for finding in integration.adapter.diagnose():
            warn("note", finding.problem, finding.hint)
