"""Updates and recoveries that nobody typed. The backend starts them; a hook never does."""

import os
import sys
import time
from pathlib import Path

from memorax.connection import launch, lock
from memorax.lifecycle import control
from memorax.lifecycle.origin import find_origin
from memorax.lifecycle.update import Updater
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home

_UPDATE_SECONDS = 24 * 3600
_RECOVERY_SECONDS = 600


def due_work(home: Home, *, automatic: bool) -> str | None:
    """Give "recover" or "update" if it is time for that."""
    if os.path.exists(home.updating):
        work, due = "recover", _is_older(home.recovery_tried, _RECOVERY_SECONDS)
    else:
        work, due = "update", automatic and _is_older(home.update_tried, _UPDATE_SECONDS)
    return work if due and not lock.is_held(home.lifecycle_lock) else None


def start_due_work(home: Home, *, automatic: bool) -> None:
    if work := due_work(home, automatic=automatic):
        Path(home.update_tried if work == "update" else home.recovery_tried).touch(mode=0o600)
        launch.detach(home, __name__, work, home.root)


def _is_older(path: str, seconds: int) -> bool:
    return not os.path.exists(path) or abs(time.time() - os.path.getmtime(path)) > seconds


def _do(work: str, home: Home) -> None:
    try:
        with control.one_at_a_time(home) as turn:
            updater = Updater(home, turn, say=print)
            updater.recover()
            if work == "update":
                updater.update(find_origin())
    except (MemoraxError, OSError) as error:
        write_atomically(Path(home.update_failure), " ".join(str(error).split()).encode())


if __name__ == "__main__":
    _do(sys.argv[1], Home(sys.argv[2]))
