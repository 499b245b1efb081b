"""Stopping the backend for certain."""

import contextlib
import time
from pathlib import Path

import psutil

from memorax.connection import lock
from memorax.connection.calls import call_port
from memorax.connection.launch import SERVER_MODULE
from memorax.connection.wire import backend_port
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home, read_note

_ASK_SECONDS = 1
_EXIT_SECONDS = 5


def stop(home: Home) -> bool:
    """Keep hooks from starting the backend, and end it. Gives whether one was running."""
    home.create()
    Path(home.stopped).touch(mode=0o600)
    return end_backend(home)


def end_backend(home: Home) -> bool:
    """End the backend that runs now. Hooks go on queueing, and may start the next at once."""
    if not lock.is_held(home.lock):
        return False
    asked, pid = False, read_note(home.pid)
    if port := backend_port(home):
        with contextlib.suppress(MemoraxError):
            asked = call_port(home, port, "shutdown", {}, _ASK_SECONDS) == {}
    if not (asked and _ends(home, pid)):
        # It is hung or still starting. Killing loses nothing: all acknowledged work is on disk.
        if process := backend_process(home):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        if not _ends(home, pid):
            raise MemoraxError(f"a process still holds {home.lock}.", "end it, then try again.")
    return True


def backend_process(home: Home) -> psutil.Process | None:
    """A recorded pid counts only if that process is this home's backend."""
    try:
        process = psutil.Process(int(read_note(home.pid)))
        module, root = process.cmdline()[-2:]
        return process if module == SERVER_MODULE and Path(root).samefile(home.root) else None
    except (psutil.Error, ValueError, OSError):
        return None


def _ends(home: Home, pid: str) -> bool:
    deadline = time.monotonic() + _EXIT_SECONDS
    while lock.is_held(home.lock) and read_note(home.pid) == pid:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
