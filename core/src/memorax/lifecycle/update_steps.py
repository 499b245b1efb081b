"""The steps of an update that another installation runs: the standby, or the new version.

Older releases call this module, so its name, steps and arguments must stay.
"""

import contextlib
import importlib
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from memorax import __version__
from memorax.connection.calls import ensure_running
from memorax.lifecycle import control
from memorax.lifecycle.integration import Integration, apply_all
from memorax.lifecycle.launcher import install_launcher
from memorax.lifecycle.reader_revisions import offer
from memorax.lifecycle.setup_record import connected_clients
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store.format import format_of

_ENTRANCES = ("cli.main", "cli.update", "hook.slow_path", "mcp.server", "mcp.toolbox")


def load(home: Home, *plugins: str) -> None:
    errors = {plugin.name: plugin.error for plugin in discover().found}
    for name in plugins:
        if error := errors.get(name, "it is gone"):
            raise MemoraxError(f"the plugin {name} would not load: {error}.")


def prove(home: Home, scratch: str, *plugins: str) -> None:
    """Start a backend in a home of its own, which cannot harm the real store."""
    load(home, *plugins)
    format_of(home)
    for module in _ENTRANCES:
        importlib.import_module(f"memorax.{module}")
    trial = Home(str(Path(scratch, "trial")))
    trial.create()
    with contextlib.suppress(FileNotFoundError):
        shutil.copy(home.model_pointer, trial.model_pointer)
    try:
        ensure_running(trial)
    finally:
        control.stop(trial)
    print(__version__)


def refresh(home: Home) -> None:
    """Bring the Skill and the clients' modules up to date. Hooks work without that too."""
    for adapter in discover().connectable:
        try:
            if adapter.client.id in connected_clients(home):
                integration = Integration.of(home, adapter)
                if integration.present() and integration.missing():
                    apply_all([integration])
        except MemoraxError as error:
            print(f"{adapter.client.name} needs `memorax setup`: {error}")
    with contextlib.suppress(MemoraxError):  # `status` tells of it, and offers again
        if found := offer(home, discover().adapters):
            print(f"note: {found.problem}\nhint: {found.hint}")


if __name__ == "__main__":
    step, root, *arguments = sys.argv[1:]
    steps: dict[str, Callable[..., None]] = {
        "load": load,
        "prove": prove,
        "adopt": install_launcher,
        "refresh": refresh,
    }
    try:
        steps[step](Home(root), *arguments)
    except MemoraxError as error:
        sys.exit(str(error))
