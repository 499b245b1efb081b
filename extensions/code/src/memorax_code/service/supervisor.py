"""Start the index process, from the backend, when it is needed."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from memorax import sdk
from memorax_code.service import registry

_CHECK_SECONDS, _LOAD_SECONDS = 2, 0.25
# A backend that has just started needs the cores for its first prompt.
_QUIET_SECONDS = 10
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 1, 60


class Supervisor:
    """Only the backend holds the pipe to the process, so however the backend ends, so does it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._started = self._retry = 0.0
        self._born = time.monotonic()
        self._expected: dict[Path, sdk.Host] = {}

    def expect(self, host: sdk.Host) -> None:
        """Have a project's index loaded soon, though no question waits. Any thread may call."""
        self._expected[host.project.root] = host

    def tend(self, host: sdk.HomeHost) -> float | None:
        has_index = bool(registry.folders(host))
        if self._process and (self._process.poll() is not None or not has_index):
            self._process.communicate()
            self._process = None
            # A question that was cut off has a moment to say that it still waits.
            return _LOAD_SECONDS
        if not has_index:
            self._retry = 0
            self._expected.clear()
            return None
        if self._process:
            self._load_expected()
        elif not registry.is_awaited(host):
            _remove_orphans(host)
            if not self._expected:
                return None
            if (quiet := self._born + _QUIET_SECONDS - time.monotonic()) > 0:
                return quiet
        if not self._process and (age := time.monotonic() - self._started) >= self._retry:
            # One that keeps crashing must not keep a core busy.
            again = 2 * self._retry if age < 2 * _LAST_RETRY_SECONDS else 0
            self._retry = min(max(again, _FIRST_RETRY_SECONDS), _LAST_RETRY_SECONDS)
            if self._retry == _LAST_RETRY_SECONDS:
                for root in registry.roots(host)[:1]:
                    failure = f"the index process keeps ending; see {registry.log_of(host)}."
                    registry.note_failure(host, root, failure)
            self._process, self._started = _start(host), time.monotonic()
        return _LOAD_SECONDS if self._process and self._expected else _CHECK_SECONDS

    def _load_expected(self) -> None:
        from memorax_code.service.channel import BROKEN
        from memorax_code.service.client import ask_briefly

        for root, host in list(self._expected.items()):
            try:
                ask_briefly(host, "definitions", _CHECK_SECONDS, names=[])
            except BROKEN:  # it is still starting
                return
            del self._expected[root]


def _remove_orphans(host: sdk.HomeHost) -> None:
    """An index goes with its work tree. While the process runs, that is its job."""
    for root in registry.roots(host):
        if not root.is_dir():
            shutil.rmtree(registry.folder_of(host, root), ignore_errors=True)


def _start(host: sdk.HomeHost) -> subprocess.Popen[bytes]:
    runner = host.command("code", "serve")
    return subprocess.Popen(
        runner.argv,
        # Idle BLAS threads spin.
        env={**os.environ, **runner.environment, "OPENBLAS_NUM_THREADS": "1"},
        cwd=host.data_folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
        | getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
