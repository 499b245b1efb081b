"""The commands that plugins add."""

import functools
import pkgutil
from pathlib import Path

import click

from memorax.capture.host import PluginHost, location_here
from memorax.cli.output import warn
from memorax.plugins.adapter import guard
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home


@functools.cache
def offered() -> dict[str, tuple[str, str]]:
    """Give the plugin and the target of each command, by name."""
    commands: dict[str, tuple[str, str]] = {}
    for extension in discover().extensions:
        try:
            commands |= {each.name: (extension.name, each.target) for each in extension.commands()}
        except MemoraxError as error:
            warn("warning", str(error))
    return commands


def load(name: str) -> click.Command | None:
    if name not in offered():
        return None
    plugin, target = offered()[name]
    try:
        with guard(plugin, f"loading its command {name}"):
            command: click.Command = pkgutil.resolve_name(target)
    except MemoraxError as error:
        warn("warning", str(error))
        return None
    return command


def host_for(home: Home, name: str) -> PluginHost:
    return PluginHost(home, offered()[name][0], location_here(home, Path.cwd()))
