"""Gather what `memorax status` shows, without starting the backend or writing a file."""

import contextlib
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.backend import Counts, CountsRequest
from memorax.connection import lock
from memorax.connection.client import ask_running
from memorax.connection.wire import backend_port
from memorax.embedding.model_files import find_model
from memorax.inbox.queue import MAX_ENTRIES, Inbox
from memorax.lifecycle.integration import Integration
from memorax.lifecycle.launcher import launcher_finding
from memorax.lifecycle.reader_revisions import offer
from memorax.lifecycle.setup_record import SetupRecord, connected_clients
from memorax.lifecycle.verification import last_hook_at, missed_sessions, nothing_stored
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.scope.locator import location_of
from memorax.scope.places import read_place
from memorax.scope.registry import Registry
from memorax.scope.rules import OFF
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home, read_note

_ANSWER_SECONDS = 3


@attrs.frozen(kw_only=True)
class BackendStatus:
    running: bool = False
    state: str
    url: str | None = None
    pid: int | None = None
    token_file: str


@attrs.frozen(kw_only=True)
class ScopeStatus:
    id: str
    kind: str
    name: str
    mode: str
    clients: list[str] | None
    sealed: bool


@attrs.frozen(kw_only=True)
class ClientStatus:
    id: str
    name: str
    installed: bool
    integrated: bool
    verified: bool
    """One of its hooks has really run."""
    last_hook_at: datetime | None
    stopped: bool
    """By `stop --client`."""
    has_hooks: bool


@attrs.frozen(kw_only=True)
class Status:
    backend: BackendStatus
    scope: ScopeStatus
    memories: int
    pending: int
    search: str
    clients: list[ClientStatus]
    findings: list[sdk.Finding]
    offers: list[sdk.Finding]
    """What the user may want to do, though nothing is wrong."""
    home: str


def finding_of(error: MemoraxError) -> sdk.Finding:
    return sdk.Finding(problem=str(error), hint=error.hint)


def read_status(home: Home, cwd: Path) -> Status:
    findings: list[sdk.Finding] = []
    backend, counts = _backend(home, cwd, findings)
    findings += _inbox_findings(Inbox(home), counts.inbox)
    place = read_place(cwd)
    registry = Registry(home)
    checkout = registry.locate(place)
    if counts.held and backend.running:
        problem = f"the home cannot be written, so {counts.held:,} events wait in memory."
        findings.append(sdk.Finding(problem=problem, hint="make room before you stop MemoraX."))
    if place.notice:
        findings.append(sdk.Finding(problem=place.notice, hint="see `git fsck`."))
    has_model = counts.has_model if backend.running else find_model(home) is not None
    if not has_model:
        problem = "the model is missing or damaged, so search runs on keywords alone."
        findings.append(sdk.Finding(problem=problem, hint="run `memorax setup`."))
    try:
        policy = location_of(home, registry, checkout, place).policy
    except MemoraxError as error:
        policy = OFF
        findings.append(finding_of(error))
    plugins = discover()
    findings += [
        sdk.Finding(
            problem=f"the plugin {plugin.distribution} was not loaded: {plugin.error}.",
            hint="update or remove it.",
        )
        for plugin in plugins.found
        if plugin.error
    ]
    clients = [_client(home, adapter, findings) for adapter in plugins.adapters]
    connected: list[str] = []
    with contextlib.suppress(MemoraxError):  # which is reported below
        connected = connected_clients(home)
    hosts = (each for each in plugins.connectable if not each.has_hooks)
    hosts = (each for each in hosts if each.client.installed or each.client.id in connected)
    clients += [_client(home, adapter, findings) for adapter in hosts]
    offers: list[sdk.Finding] = []
    try:
        findings += _unfinished_business(home, any(client.integrated for client in clients))
        offers += filter(None, [offer(home, plugins.adapters)])
    except MemoraxError as error:
        findings.append(finding_of(error))
    return Status(
        backend=backend,
        scope=ScopeStatus(
            id=checkout.scope,
            kind=checkout.kind,
            name=checkout.remote or str(place.root),
            mode=policy.mode,
            clients=policy.clients,
            sealed=policy.sealed,
        ),
        memories=counts.memories.get(checkout.scope, 0),
        pending=counts.inbox + (counts.missing_vectors if has_model else 0),
        search="hybrid" if has_model else "keywords",
        clients=clients,
        findings=findings,
        offers=offers,
        home=home.root,
    )


def _inbox_findings(inbox: Inbox, waiting: int) -> Iterator[sdk.Finding]:
    if failed := inbox.count_failed():
        problem = f"events that could not be handled are set aside ({failed})."
        hint = "`memorax trace` tells why; `memorax restart` tries them again."
        yield sdk.Finding(problem=problem, hint=hint)
    if waiting >= MAX_ENTRIES:
        problem = "the inbox is full, so further turns are refused."
        hint = "`memorax trace` tells why; `memorax import --client ID` catches up later."
        yield sdk.Finding(problem=problem, hint=hint)


def _unfinished_business(home: Home, has_hooks: bool) -> Iterator[sdk.Finding]:
    under_way = lock.is_held(home.lifecycle_lock)
    if os.path.exists(home.updating):
        if not under_way:
            problem = "an update did not finish; hooks run the version from before it."
            yield sdk.Finding(problem=problem, hint="run `memorax update --recover`.")
    elif has_hooks and (finding := launcher_finding(home)):
        yield finding
    if failure := read_note(home.update_failure):
        problem = f"the last automatic update failed: {failure}"
        yield sdk.Finding(problem=problem, hint="run `memorax update`.")
    if not under_way and (unfinished := SetupRecord.read(home).unfinished):
        problem = f"the setup of {', '.join(unfinished)} did not finish."
        yield sdk.Finding(problem=problem, hint="run `memorax setup`, or `memorax uninstall`.")


def _backend(home: Home, cwd: Path, findings: list[sdk.Finding]) -> tuple[BackendStatus, Counts]:
    if port := backend_port(home):
        try:
            live = ask_running(home, port, CountsRequest(), _ANSWER_SECONDS, str(cwd))
        except MemoraxError as error:
            state = "unresponsive"
            findings.append(finding_of(error))
        else:
            url, pid = f"http://127.0.0.1:{port}", int(read_note(home.pid))
            running = BackendStatus(
                running=True, state="running", url=url, pid=pid, token_file=home.token
            )
            return running, live
    else:
        state = _state_when_down(home, findings)
    saved = Counts()
    with contextlib.suppress(MemoraxError):
        saved = codec.decode(read_note(home.counts), Counts, home.counts)
    counts = attrs.evolve(saved, inbox=len(Inbox(home).names()))
    return BackendStatus(state=state, token_file=home.token), counts


def _state_when_down(home: Home, findings: list[sdk.Finding]) -> str:
    if lock.is_held(home.lock):
        return "starting"
    if os.path.exists(home.stopped):
        return "stopped"
    if failure := read_note(home.failure):
        cause, _, hint = failure.partition("\n")
        problem = f"the backend did not start: {cause}"
        findings.append(sdk.Finding(problem=problem, hint=hint or "see `memorax logs`."))
        return "failed"
    if os.path.exists(home.port):
        problem = "the last backend ended without shutting down."
        findings.append(sdk.Finding(problem=problem, hint="the next hook or command starts one."))
    return "idle"


def _client(home: Home, adapter: Adapter, findings: list[sdk.Finding]) -> ClientStatus:
    client, integrated = adapter.client, False
    last_hook = last_hook_at(home, client.id)
    findings += filter(None, [nothing_stored(home, adapter)])
    try:
        integration = Integration.of(home, adapter)
        integrated = not integration.missing()
        if integrated:
            findings += [f for f in adapter.diagnose() if not (f.until_verified and last_hook)]
            findings += filter(None, [missed_sessions(home, adapter)])
        elif integration.present():
            problem = f"the entries in {client.name} are incomplete, or belong to another home."
            findings.append(sdk.Finding(problem=problem, hint="run `memorax setup`."))
    except MemoraxError as error:
        findings.append(finding_of(error))
    return ClientStatus(
        id=client.id,
        name=client.name,
        installed=client.installed,
        integrated=integrated,
        verified=integrated and last_hook is not None,
        last_hook_at=last_hook,
        has_hooks=adapter.has_hooks,
        stopped=os.path.exists(home.client_stopped(client.id)),
    )
