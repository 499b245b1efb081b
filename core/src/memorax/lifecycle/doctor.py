"""Examine all parts, and mend what needs no decision by the user."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.redaction import RedactRequest
from memorax.connection.calls import ensure_running
from memorax.connection.client import ask_running
from memorax.connection.wire import backend_port
from memorax.embedding.model_files import fetch_model, find_model, is_sound
from memorax.inbox.queue import Inbox
from memorax.lifecycle import control
from memorax.lifecycle.integration import Integration, apply_all
from memorax.lifecycle.launcher import install_launcher, launcher_finding
from memorax.lifecycle.setup_record import connected_clients
from memorax.lifecycle.status import Status, finding_of, read_status
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store.format import format_of
from memorax.store.repairs import salvage_request
from memorax.text.display import counted

_SCAN_SECONDS = 600
_FIX = "run `memorax doctor --fix`."
_DAMAGE = {
    "memories": "the table of memories is damaged.",
    "vectors": "the search index is damaged. It can be made again from the memories.",
    "events": "the trace is damaged. It can start afresh.",
}


@attrs.frozen(kw_only=True)
class Examination:
    status: Status
    damaged: list[str]
    """Tables."""
    model_is_sound: bool
    disconnected: list[str]
    """Clients that setup connected, and whose entries are no longer whole."""
    findings: list[sdk.Finding]


def examine(home: Home) -> Examination:
    """Starts the backend, unless the user has stopped it or a damaged table must be named first."""
    damaged = _damaged_tables(home)
    if os.path.isdir(home.store) and not damaged and not os.path.exists(home.stopped):
        with contextlib.suppress(MemoraxError):  # the status tells why
            ensure_running(home)
    status, model = read_status(home, Path.cwd()), find_model(home)
    findings = [sdk.Finding(problem=_DAMAGE.get(table, table), hint=_FIX) for table in damaged]
    model_is_sound = model is not None and is_sound(model)
    if status.search == "hybrid" and not model_is_sound:
        findings.append(sdk.Finding(problem="the model's files are damaged.", hint=_FIX))
    if os.name == "posix" and os.path.isdir(home.root) and os.stat(home.root).st_mode & 0o077:
        findings.append(sdk.Finding(problem=f"other users can enter {home.root}.", hint=_FIX))
    findings += [] if damaged else _stored_secrets(home, status)
    connected = connected_clients(home)
    disconnected = [each for each in status.clients if each.id in connected and not each.integrated]
    findings += [
        sdk.Finding(problem=f"{client.name} is no longer connected.", hint=_FIX)
        for client in disconnected
    ]
    return Examination(
        status=status,
        damaged=damaged,
        model_is_sound=model_is_sound,
        disconnected=[client.id for client in disconnected],
        findings=[*findings, *status.findings],
    )


def _stored_secrets(home: Home, status: Status) -> Iterator[sdk.Finding]:
    with contextlib.suppress(MemoraxError):  # the status tells why the backend does not answer
        port, request = backend_port(home), RedactRequest(dry_run=True)
        is_up = status.backend.state == "running"
        if port and is_up and (found := ask_running(home, port, request, _SCAN_SECONDS).memories):
            memories = counted(len(found), "stored memory", "stored memories")
            problem = f"there is what looks like a secret in {memories}."
            yield sdk.Finding(problem=problem, hint="`memorax redact` shows and masks it.")


def _damaged_tables(home: Home) -> list[str]:
    try:
        format_of(home)
    except MemoraxError:
        return []  # the backend's refusal names the cause
    command = [sys.executable, "-E", "-P", "-m", "memorax.store.integrity", home.root]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        cause = "".join(done.stderr.strip().splitlines()[-1:])
        raise MemoraxError(f"the store could not be checked: {cause}", "reinstall MemoraX.")
    return list(json.loads(done.stdout))


def mend(home: Home, found: Examination) -> Iterator[str | sdk.Finding]:
    """Give what was done, or why it could not be. One failure stops nothing else."""
    with control.one_at_a_time(home):
        for step in (_mend_model, _mend_backend, _mend_clients):
            try:
                yield from step(home, found)
            except MemoraxError as error:
                yield finding_of(error)


def _mend_model(home: Home, found: Examination) -> Iterator[str]:
    if not found.model_is_sound:
        fetch_model(home)
        yield "downloaded the model"


def _mend_backend(home: Home, found: Examination) -> Iterator[str]:
    is_stopped, status = os.path.exists(home.stopped), found.status
    lacks_the_model = status.search != "hybrid" and find_model(home) is not None
    is_unwell = status.backend.state in ("unresponsive", "failed") or Inbox(home).count_failed()
    if not (found.damaged or ((is_unwell or lacks_the_model) and not is_stopped)):
        return
    if "memories" in found.damaged:
        salvage_request(home).touch()
    control.end_backend(home)
    with control.keeping_a_stop(home):
        ensure_running(home)
    yield from (f"rebuilt the table {table}" for table in found.damaged)
    if not is_stopped:
        yield "restarted the backend"


def _mend_clients(home: Home, found: Examination) -> Iterator[str]:
    if os.path.exists(home.updating):
        return  # hooks run the standby copy, until `update --recover`
    if connected_clients(home) and launcher_finding(home):
        install_launcher(home)
        yield "wrote the launcher"
    for client in found.disconnected:
        adapter = discover().adapter(client)
        apply_all([Integration.of(home, adapter)])
        yield f"connected {adapter.client.name} again"
