"""Start the backend, and wait until it is ready."""

import os
import subprocess
import sys
import tempfile
import time

from memorax.connection import lock
from memorax.connection.wire import backend_port
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home, read_note

SERVER_MODULE = "memorax.server"
_QUIET_SECONDS_AFTER_FAILURE = 60


def failed_recently(home: Home) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(home.failure)) < _QUIET_SECONDS_AFTER_FAILURE
    except FileNotFoundError:
        return False


def backend_python(home: Home) -> str:
    # During an update this installation may be half replaced, and after one a standby is old.
    if os.path.exists(home.updating) or sys.executable.startswith(home.standbys + os.sep):
        return read_note(home.python) or sys.executable
    return sys.executable


def spawn(home: Home) -> subprocess.Popen[bytes] | None:
    """Start a backend unless one lives. Of several started at once, all but one exit."""
    if lock.is_held(home.lock):
        return None
    home.create()
    # A backend that can write nothing could not even say why it failed.
    with tempfile.TemporaryFile(dir=home.run, buffering=0) as probe:
        probe.write(b"\0")
    return detach(home, SERVER_MODULE, home.root)


def detach(home: Home, module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Run a module in a process that outlives this one."""
    # -E, -P and the folder keep the user's project, and its PYTHONPATH, out of our imports.
    return subprocess.Popen(
        [backend_python(home), "-E", "-P", "-m", module, *arguments],
        cwd=home.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # With no console at all, each git that it runs would open a window.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
        | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def wait_until_ready(home: Home, child: subprocess.Popen[bytes] | None, timeout: float) -> int:
    """Give the port, or raise with the reason why the backend did not start."""
    deadline = time.monotonic() + timeout
    while (port := backend_port(home)) is None:
        if (child is None or child.poll() is not None) and not lock.is_held(home.lock):
            if child is None and not failed_recently(home):
                child = spawn(home)  # the one that held the lock was on its way out
                continue
            cause, _, hint = (read_note(home.failure) or "it exited.").partition("\n")
            raise MemoraxError(f"the backend did not start: {cause}", hint or "see `memorax logs`.")
        if time.monotonic() > deadline:
            raise MemoraxError(
                f"the backend was not ready after {timeout:.0f} s.", "see `memorax logs`."
            )
        time.sleep(0.005)
    return port
