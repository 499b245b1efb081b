"""The detached process of one job. It reads its `Order` from standard input."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.repo_memory.job_pages import Rejected, accept, stage
from memorax.builtin.repo_memory.job_records import Record
from memorax.builtin.repo_memory.repository import commit_id

LOG = "output.log"
_GRACE_SECONDS = 5


@attrs.frozen(kw_only=True)
class Order:
    record: str
    staging: str
    argv: list[str]
    stdin: str
    environment: dict[str, str]
    seconds: float


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    order = sdk.parse_json(sys.stdin.buffer.read(), Order)
    path = Path(order.record)
    record = Record.read(path)
    try:
        record = record.succeeded(_write_pages(order, Path(record.repository)))
    except (Rejected, OSError, sdk.GitFailed) as error:
        record = record.failed(f"{error}; see {path.with_name(LOG)}")
    except KeyboardInterrupt:
        record = record.failed("it was stopped")
    finally:
        shutil.rmtree(order.staging, ignore_errors=True)
    record.write(path)


def _write_pages(order: Order, root: Path) -> list[str]:
    bundle, staging = root / ".repo_memory", Path(order.staging)
    head = commit_id(root, "HEAD")
    before = stage(bundle, staging)
    if status := _run_agent(order, root):
        raise Rejected(f"the agent exited with status {status}")
    if commit_id(root, "HEAD") != head:
        raise Rejected("HEAD moved while the job ran")
    return accept(staging, bundle, before)


def _run_agent(order: Order, root: Path) -> int:
    agent = subprocess.Popen(
        order.argv,
        cwd=root,
        # Some clients believe PWD rather than their working folder.
        env=os.environ | {"PWD": str(root)} | order.environment,
        stdin=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        agent.communicate(order.stdin.encode(), timeout=order.seconds)
    except subprocess.TimeoutExpired:
        raise Rejected(f"it reached the time limit of {order.seconds / 60:g} min") from None
    finally:
        _end_group(agent)
    return agent.returncode


def _end_group(agent: subprocess.Popen[bytes]) -> None:
    """Also after a clean exit: nothing may still write while the pages are judged."""
    # SIGTERM first lets a client end the commands that it runs in groups of their own.
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(agent.pid, ending)
        with suppress(subprocess.TimeoutExpired):
            agent.wait(_GRACE_SECONDS)


if __name__ == "__main__":
    main()
