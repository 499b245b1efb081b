"""The commands that analyse the code."""

from collections.abc import Callable

import click

COMMANDS: list[click.Command] = []
ANSWERS: dict[str, Callable[..., str]] = {}
