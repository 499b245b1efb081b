"""Stop and resume the backend, or single clients."""

import contextlib
import os
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import psutil

from memorax.api.backend import ShutdownRequest
from memorax.api.request import Nothing
from memorax.connection import lock
from memorax.connection.client import ask_running
from memorax.connection.launch import SERVER_MODULE
from memorax.connection.wire import backend_port
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home, read_note

_ASK_SECONDS = 1
_EXIT_SECONDS = 5
_TURN_SECONDS = 25


@contextlib.contextmanager
def one_at_a_time(home: Home) -> Iterator[int]:
    """Around each lifecycle command. Gives the lock's descriptor, for a child to inherit."""
    home.create()
    deadline = time.monotonic() + _TURN_SECONDS
    while (descriptor := lock.acquire(home.lifecycle_lock)) is None:
        if time.monotonic() > deadline:
            raise MemoraxError(
                "another memorax command is setting up, updating, starting or stopping this home.",
                "let it finish, then try again.",
            )
        time.sleep(0.05)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def keeping_a_stop(home: Home) -> Iterator[None]:
    """Around work that needs a backend, but is no wish to resume."""
    was_stopped = os.path.exists(home.stopped)
    try:
        yield
    finally:
        if was_stopped:
            stop(home)


def stop_clients(home: Home, clients: Iterable[str]) -> None:
    for client in clients:
        Path(home.client_stopped(client)).touch(mode=0o600)


def resume_clients(home: Home, clients: Iterable[str]) -> None:
    for client in clients:
        Path(home.client_stopped(client)).unlink(missing_ok=True)


def resume(home: Home, clients: Collection[str], known: Iterable[str]) -> None:
    """End a stop for these clients alone or, given none, for all."""
    if clients and os.path.exists(home.stopped):
        stop_clients(home, known)
    marks = Path(home.run).glob(Path(home.client_stopped("*")).name)
    resume_clients(home, clients or [mark.stem for mark in marks])
    Path(home.stopped).unlink(missing_ok=True)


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
            asked = ask_running(home, port, ShutdownRequest(), _ASK_SECONDS) == Nothing()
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
