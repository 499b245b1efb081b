"""The repeatable `--client` of the lifecycle commands."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import click

from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import Plugins
from memorax.settings.errors import MemoraxError

_F = TypeVar("_F", bound=Callable[..., None])


def client_option(text: str) -> Callable[[_F], _F]:
    return click.option("--client", "wanted", multiple=True, metavar="ID", help=text)


def adapters_named(plugins: Plugins, wanted: Iterable[str]) -> list[Adapter]:
    try:
        return [plugins.adapter(client) for client in dict.fromkeys(wanted)]
    except MemoraxError as error:
        message = f"{error} To go on, {error.hint}"
        raise click.BadParameter(message, param_hint="--client") from error
