"""`memorax status`."""

from pathlib import Path

import click

from memorax.cli.output import print_json, warn
from memorax.cli.rules import limits
from memorax.lifecycle.status import ClientStatus, read_status
from memorax.settings.home import Home
from memorax.text.display import counted, json_option, plain

_STATES = {
    "idle": "not running; the next hook or command starts it",
    "stopped": "stopped; hooks do nothing until `memorax start`",
}


def _state(client: ClientStatus) -> str:
    if client.stopped and client.integrated:
        return f"stopped; its hooks do nothing until `memorax start --client {client.id}`"
    if client.verified and client.last_hook_at:
        return f"verified; last hook {client.last_hook_at.astimezone():%Y-%m-%d %H:%M}"
    if client.integrated:
        return "connected, but no hook has run yet" if client.has_hooks else "connected, tools only"
    return "not connected; run `memorax setup`" if client.installed else "not found"


@click.command()
@json_option
@click.pass_obj
def status(home: Home, as_json: bool) -> None:
    """Show the backend, this project's memory and the clients."""
    found = read_status(home, Path.cwd())
    if as_json:
        return print_json(found)
    backend = found.backend
    memories = counted(found.memories, "memory", "memories")
    rows = [
        (
            "Backend",
            f"running at {backend.url}"
            if backend.running
            else _STATES.get(backend.state, backend.state),
        ),
        ("Project", f"{found.scope.name} ({found.scope.kind})"),
        ("Rules", limits(found.scope.mode, found.scope.clients, found.scope.sealed)),
        ("Memory", memories + (f", {found.pending:,} pending" if found.pending else "")),
        ("Home", found.home),
        *((client.name, _state(client)) for client in found.clients),
    ]
    for name, value in filter(all, rows):
        click.echo(f"{click.style(f'{plain(name):16}', bold=True)} {plain(value)}")
    for finding in found.findings:
        warn("warning", finding.problem, finding.hint)
    for offer in found.offers:
        warn("note", offer.problem, offer.hint)
