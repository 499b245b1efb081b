"""Starting and stopping."""

import click

from memorax.cli.output import json_option, print_json
from memorax.connection.calls import ensure_running
from memorax.lifecycle import control
from memorax.settings.home import Home


def _start(home: Home, as_json: bool) -> None:
    url = f"http://127.0.0.1:{ensure_running(home)}"
    if as_json:
        print_json({"running": True, "url": url})
    else:
        click.echo(f"MemoraX is running at {url}.")


@click.command()
@json_option
@click.pass_obj
def start(home: Home, as_json: bool) -> None:
    """Start the backend, and let hooks work again after `stop`."""
    _start(home, as_json)


@click.command()
@json_option
@click.pass_obj
def stop(home: Home, as_json: bool) -> None:
    """Stop the backend. Hooks do nothing until it is started again."""
    control.stop(home)
    if as_json:
        print_json({"running": False})
    else:
        click.echo("MemoraX is stopped. Nothing is captured or recalled until `memorax start`.")


@click.command()
@json_option
@click.pass_obj
def restart(home: Home, as_json: bool) -> None:
    """Stop the backend and start it again."""
    control.end_backend(home)
    _start(home, as_json)


@click.command()
@click.option("--client", default="", metavar="ID", help="The client that starts it.")
@click.pass_obj
def mcp(home: Home, client: str) -> None:
    """Serve the memory tools over MCP on stdio."""
    from memorax.mcp.server import run

    run(home.root, client)


# `memorax.__main__` runs hooks before click is loaded; this entry gives their help.
hook = click.Command(
    "hook",
    params=[click.Argument(["client"], metavar="ID")],
    help="Answer a client's hook: its payload on stdin, the reply on stdout.",
)
