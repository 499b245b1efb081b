"""Keep the index process alive, from the backend, while any work tree has an index."""

import os
import subprocess
import time

from memorax import sdk
from memorax_code.service import registry

_CHECK_SECONDS = 2
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 1, 60


class Supervisor:
    """Only the backend holds the pipe to the process, so however the backend ends, so does it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._started = self._retry = 0.0

    def tend(self, host: sdk.HomeHost) -> float | None:
        is_wanted = bool(registry.folders(host))
        if self._process and (self._process.poll() is not None or not is_wanted):
            self._process.communicate()
            self._process = None
        if not is_wanted:
            self._retry = 0
            return None
        if not self._process and (age := time.monotonic() - self._started) >= self._retry:
            # One that keeps crashing must not keep a core busy.
            again = 2 * self._retry if age < 2 * _LAST_RETRY_SECONDS else 0
            self._retry = min(max(again, _FIRST_RETRY_SECONDS), _LAST_RETRY_SECONDS)
            if self._retry == _LAST_RETRY_SECONDS:
                for root in registry.roots(host)[:1]:
                    failure = f"the index process keeps ending; see {registry.log_of(host)}."
                    registry.note_failure(host, root, failure)
            self._process, self._started = _start(host), time.monotonic()
        return _CHECK_SECONDS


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
