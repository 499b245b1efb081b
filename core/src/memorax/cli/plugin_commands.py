"""The commands that plugins add."""

import functools
import pkgutil
from pathlib import Path

import click

from memorax import sdk
from memorax.cli.output import warn
from memorax.hosts.plugin_host import location_here, project_host
from memorax.plugins.adapter import guard
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home


@functools.cache
def offered() -> dict[str, tuple[str, sdk.Command]]:
    """Give each command with its plugin, by name."""
    commands: dict[str, tuple[str, sdk.Command]] = {}
    for extension in discover().extensions:
        try:
            commands |= {each.name: (extension.name, each) for each in extension.commands()}
        except MemoraxError as error:
            warn("warning", str(error))
    return commands


def load(name: str) -> click.Command | None:
    if name not in offered():
        return None
    plugin, declared = offered()[name]
    try:
        with guard(plugin, f"loading its command {name}"):
            command: click.Command = pkgutil.resolve_name(declared.target)
    except MemoraxError as error:
        warn("warning", str(error))
        return None
    return command


def host_for(home: Home, name: str) -> sdk.Host:
    return project_host(home, offered()[name][0], location_here(home, Path.cwd()))
