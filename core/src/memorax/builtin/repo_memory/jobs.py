"""Opt-in background jobs, in which the user's own agent writes wiki pages."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO
from uuid import uuid4

import attrs
from filelock import FileLock

from memorax import sdk
from memorax.builtin.repo_memory import job_pages, job_worker
from memorax.builtin.repo_memory.job_records import Record
from memorax.builtin.repo_memory.settings import Settings

if sys.platform != "win32":
    import fcntl

_KEPT = 10


def start(host: sdk.Host, action: str) -> dict[str, object] | None:
    """Start a job and give its record, or a `state` of "refused" with a `reason`.

    Gives None when jobs are off. The bundle must be valid and its evidence fresh.
    """
    settings = host.settings(Settings)
    if not settings.job_client:
        return None
    refused: dict[str, object] = {"state": "refused", "client": settings.job_client}
    if sys.platform == "win32":
        return refused | {"reason": "background jobs do not run on Windows."}
    folder = _folder(host)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _bookkeeping(folder), (folder / "running.lock").open("w") as lock:
        if not _acquired(lock):
            return refused | {"reason": "a job is already running in this repository."}
        _settle(folder)
        # The cap is on spending, so it counts the jobs of all repositories.
        if sum(map(_counts_today, folder.parent.glob("*/*.json"))) >= settings.jobs_per_day:
            cap = f"extensions.repo_memory.jobs_per_day is {settings.jobs_per_day}"
            return refused | {"reason": f"the cap for 24 hours is reached: {cap}."}
        return _launch(host, settings, action, lock).as_json()


def recent(host: sdk.Host) -> list[dict[str, object]]:
    """Give the records of this repository's latest jobs, newest first."""
    folder = _folder(host)
    if not folder.is_dir():
        return []
    with _bookkeeping(folder), (folder / "running.lock").open("w") as lock:
        if _acquired(lock):
            _settle(folder)
        return [Record.read(path).as_json() for path in _newest_first(folder)[:_KEPT]]


def _launch(host: sdk.Host, settings: Settings, action: str, lock: IO[str]) -> Record:
    folder, root, now = _folder(host), host.project.root, datetime.now(UTC)
    staging = folder / "staging"
    job = sdk.Job(prompt=job_pages.prompt(root, staging), folder=root, writable=staging)
    runner = host.runner(settings.job_client, job)
    if not (program := shutil.which(runner.argv[0])):
        raise sdk.Refusal(
            f"the background job needs `{runner.argv[0]}`, which is not on the PATH.",
            "install it, or change extensions.repo_memory.job_client.",
        )
    record = Record(
        id=f"{now:%Y%m%dT%H%M%S%f}-{uuid4().hex[:6]}",
        client=settings.job_client,
        action=action,
        repository=str(root),
        started_at=now,
    )
    path = folder / f"{record.id}.json"
    record.write(path)
    order = job_worker.Order(
        record=str(path),
        staging=str(staging),
        argv=[os.path.abspath(program), *runner.argv[1:]],
        stdin=runner.stdin,
        environment=dict(runner.environment),
        seconds=settings.job_minutes * 60.0,
    )
    with (folder / job_worker.LOG).open("wb") as log:
        # The worker inherits the lock, so it is held without a gap until that process ends.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", job_worker.__name__],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    assert worker.stdin
    # Through a pipe, since the runner's environment may hold credentials.
    with worker.stdin:
        worker.stdin.write(json.dumps(attrs.asdict(order)).encode())
    return record


def _folder(host: sdk.Host) -> Path:
    return host.data_folder.resolve() / "jobs" / sdk.digest(str(host.project.main_root))[:16]


def _bookkeeping(folder: Path) -> FileLock:
    """Keeps two starts from both passing the cap, and a look at the lock from seeming a job."""
    return FileLock(folder.parent / "records.lock")


def _acquired(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _settle(folder: Path) -> None:
    """While no job runs: close the record of one that was killed, and drop old records."""
    for position, path in enumerate(_newest_first(folder)):
        if position >= _KEPT and not _counts_today(path):
            path.unlink()
        elif (record := Record.read(path)).state == "running":
            log = folder / job_worker.LOG
            record.failed(f"its process ended without a result; see {log}").write(path)


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.json"), reverse=True)


def _counts_today(path: Path) -> bool:
    return datetime.now(UTC) - Record.read(path).started_at < timedelta(days=1)
