"""The `memorax ui` command."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import click

from memorax import sdk


@click.command()
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@sdk.json_option
@click.pass_obj
def ui(host: sdk.Host, no_browser: bool, as_json: bool) -> None:
    """Open the dashboard, to see and edit what is remembered."""
    host.scopes()  # a project that is new to the backend gets its id here
    scope = host.at(Path.cwd()).project.scope
    url = f"{host.sign_in_link()}#/search?{urlencode({'scope': scope})}"
    if as_json:
        click.echo(json.dumps({"url": url}))
    else:
        click.echo(url)
        click.echo("This link signs one browser in, within ten minutes.", err=True)
    if not no_browser:
        # In a process of its own, so that a browser neither holds this up nor prints into it.
        subprocess.Popen(
            [sys.executable, "-I", "-m", "webbrowser", "-t", url],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
