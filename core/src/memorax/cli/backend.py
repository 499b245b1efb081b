"""`memorax start`, `stop`, `restart`, `token`, `mcp` and `hook`."""

import sys

import click

from memorax.cli.clients import adapters_named, client_option
from memorax.cli.output import print_json, report
from memorax.connection.calls import ensure_running
from memorax.connection.token import ensure_token, rotate_token
from memorax.connection.wire import backend_port
from memorax.lifecycle import control
from memorax.plugins.discovery import discover
from memorax.settings.home import Home
from memorax.text.display import json_option, plain


def _start(home: Home, as_json: bool) -> None:
    url = f"http://127.0.0.1:{ensure_running(home)}"
    if as_json:
        print_json({"running": True, "url": url})
    else:
        click.echo(f"MemoraX is running at {url}.")


@click.command()
@client_option("Only for this one.")
@json_option
@click.pass_obj
def start(home: Home, wanted: tuple[str, ...], as_json: bool) -> None:
    """Start the backend, and let hooks work again after `stop`."""
    known = []
    if wanted:
        plugins = discover()
        adapters_named(plugins, wanted)
        known = [adapter.client.id for adapter in plugins.connectable]
    with control.one_at_a_time(home):
        control.resume(home, wanted, known)
        _start(home, as_json)


@click.command()
@client_option("Only this one's hooks and tools; the others go on.")
@json_option
@click.pass_obj
def stop(home: Home, wanted: tuple[str, ...], as_json: bool) -> None:
    """Stop the backend. Hooks do nothing until it is started again."""
    adapters = adapters_named(discover(), wanted) if wanted else []
    # Without waiting for its turn: capture must end now, even in the middle of an update.
    home.create()
    if wanted:
        control.stop_clients(home, wanted)
    else:
        control.stop(home)
    if as_json:
        print_json({"running": backend_port(home) is not None})
    elif wanted:
        names = plain(", ".join(adapter.client.name for adapter in adapters))
        click.echo(f"Nothing is captured or recalled in {names} until `memorax start`.")
    else:
        click.echo("MemoraX is stopped. Nothing is captured or recalled until `memorax start`.")


@click.command()
@json_option
@click.pass_obj
def restart(home: Home, as_json: bool) -> None:
    """Stop the backend and start it again."""
    with control.one_at_a_time(home):
        control.end_backend(home)
        _start(home, as_json)


@click.command()
@click.option("--client", default="", metavar="ID", help="The client that starts it.")
@click.option("--print-config", is_flag=True, help="Give the entry for a host's MCP settings.")
@click.pass_obj
def mcp(home: Home, client: str, print_config: bool) -> None:
    """Serve the memory tools over MCP on stdio."""
    if print_config:
        # A desktop app has neither the shell's PATH nor its variables.
        args = ["-P", "-m", "memorax", "mcp", *["--client", client] * bool(client)]
        entry = {"command": sys.executable, "args": args, "env": {"MEMORAX_HOME": home.root}}
        return print_json({"mcpServers": {"memorax": entry}})
    from memorax.mcp.server import run

    run(home.root, client)


# `memorax.__main__` runs hooks before click is loaded; this entry gives their help.
hook = click.Command(
    "hook",
    params=[click.Argument(["client"], metavar="ID")],
    help="Answer a client's hook: its payload on stdin, the reply on stdout.",
)


@click.command()
@click.option("--rotate", is_flag=True, help="Replace it. The old one stops working at once.")
@json_option
@click.pass_obj
def token(home: Home, rotate: bool, as_json: bool) -> None:
    """Name the file that holds the backend's token."""
    home.create()
    (rotate_token if rotate else ensure_token)(home)
    message = f"{'A new' if rotate else 'The'} token is in {plain(home.token)}"
    report({"token_file": home.token, "rotated": rotate}, message, as_json=as_json)
