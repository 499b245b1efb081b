"""`memorax trace`, `logs` and `plugins`."""

import os
import textwrap
from collections import deque

import click

from memorax.api.trace import TraceRequest
from memorax.cli.output import dim, local_time, one_line, print_json
from memorax.connection.client import ask
from memorax.settings.config import load_config
from memorax.settings.home import Home
from memorax.text.display import json_option, plain

_REASONS = {
    "missing_identity": "the payload names no session or turn",
    "subagent": "it belongs to a subagent",
    "interrupted": "the turn was interrupted",
    "failed": "the turn ended in an error",
    "rolled_back": "the turn was rolled back",
    "no_prompt": "the record shows no prompt typed by you",
    "no_answer": "the record shows no final answer",
    "no_record": "the client kept no record of the session",
    "ambiguous": "the record does not prove which answer belongs to the prompt",
    "incomplete": "the client never finished writing its record",
    "no_folder": "the session never told its folder",
    "project_rule": "a project rule keeps it out; see `memorax rules`",
    "blank": "the prompt or the answer is blank",
    "no_subject": "the prompt names no subject of its own",
    "nothing_fits": "nothing fits well enough",
    "already_shown": "the context holds what fits already",
    "context_full": "this context has had its share of recall",
    "still_loading": "the project's memory was still loading",
}


@click.command()
@click.option("--all", "all_scopes", is_flag=True, help="Every project, not just this one.")
@click.option("--session", default="", metavar="ID", help="Only this session.")
@click.option("--limit", type=click.IntRange(min=1), default=20, help="The last N events [20].")
@json_option
@click.pass_obj
def trace(home: Home, all_scopes: bool, session: str, limit: int, as_json: bool) -> None:
    """Show what each prompt was told, and why a turn was or was not stored."""
    found = ask(home, TraceRequest(all_scopes=all_scopes, session=session, limit=limit))
    if as_json:
        return print_json(found)
    for event in found.events:
        when = local_time(event.at, "%m-%d %H:%M:%S")
        origin = f"{when}  {event.client:9} {event.session[-8:]:8}"
        outcome = f"{event.step:7} {event.outcome:9}"
        about = _REASONS.get(event.detail, event.detail)
        if subject := event.prompt or " ".join(event.memories):
            about = f"{about}: " * bool(about) + one_line(subject, 58 + len(about))
        click.echo(f"{dim(origin)}  {outcome} {plain(about)}")
        if event.context:
            click.echo(dim(textwrap.indent(event.context, "    ")))
    if found.events:
        click.echo(dim("A prompt with no capture after it is running, was interrupted or failed."))
    elif not load_config(home).trace.enabled:
        click.echo("The trace is switched off. See `memorax config list`.")
    else:
        click.echo("No hook has run in this project lately. See `memorax status`.")


@click.command()
@click.option("--lines", type=click.IntRange(min=1), default=50, help="The last N lines [50].")
@json_option
@click.pass_obj
def logs(home: Home, lines: int, as_json: bool) -> None:
    """Show the end of the backend's log."""
    last: deque[str] = deque(maxlen=lines)
    if os.path.exists(home.log):
        with open(home.log, encoding="utf-8", errors="replace") as file:
            last.extend(line.rstrip("\n") for line in file)
    if as_json:
        print_json({"path": home.log, "lines": list(last)})
    else:
        click.echo(plain("\n".join(last)) or "Nothing has been logged yet.")


@click.command()
@json_option
def plugins(as_json: bool) -> None:
    """List the installed plugins, with versions and load errors."""
    from memorax.plugins.discovery import discover

    found = discover().found
    clients = {plugin: [adapter.client.id for adapter in plugin.adapters] for plugin in found}
    if as_json:
        rows = [
            {
                "name": p.distribution,
                "entry_point": p.name,
                "version": p.version,
                "clients": clients[p],
                "error": p.error,
            }
            for p in found
        ]
        return print_json({"plugins": rows})
    for plugin in found:
        state = (
            f"not loaded: {plugin.error}"
            if plugin.error
            else ", ".join(clients[plugin]) or plugin.name
        )
        click.echo(plain(f"{plugin.distribution:20} {plugin.version:8} {state}"))
    if not found:
        click.echo("No plugin is installed.")
