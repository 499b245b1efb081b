"""The hosts that extensions get. They are the same in a command, the MCP server and the backend."""

import functools
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self, TypeVar

import attrs

from memorax import sdk
from memorax.api.client import Bound, Transport, as_refusal
from memorax.api.host import (
    OfKindRequest,
    PutRequest,
    ReconcileRequest,
    RetireRequest,
    SignInRequest,
    SimilarityRequest,
    WakeRequest,
)
from memorax.api.request import Agent, Caller, Reach, Request, Response
from memorax.connection.calls import STARTS_NO_BACKEND, Json, call
from memorax.connection.wire import backend_port
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.redaction.cleaner import Cleaner
from memorax.scope.locator import Location, location_of, place_for
from memorax.scope.places import Place
from memorax.scope.registry import Registry, ScopeKind
from memorax.settings import codec
from memorax.settings.config import Mode, extension_settings, load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.home import CONNECTION, Home
from memorax.text.display import well_formed

_T = TypeVar("_T")
# What the first release let `Host.call` name. New operations get a typed method alone.
CALLED_BY_NAME = re.findall(
    r"\w+",
    """activity changes concerning conflicts fetch forget judge links list receive resolve restore
    scopes search sessions show stale trace why write""",
)


def location_here(home: Home, folder: Path, adapter: Adapter | None = None) -> Location:
    """For a process other than the backend. Nothing is written."""
    place, registry = place_for(adapter, folder), Registry(home)
    return location_of(home, registry, registry.locate(place), place)


def home_host(home: Home, plugin: str, transport: Transport | None = None) -> sdk.HomeHost:
    return _HomeHost(transport or functools.partial(call, home), Caller(), home, plugin)


def project_host(
    home: Home,
    plugin: str,
    location: Location,
    agent: Agent | None = None,
    transport: Transport | None = None,
) -> sdk.Host:
    """With a `transport`, the backend is calling a hook: nobody typed that, so rules bind it."""
    reach = Reach.OWN_AND_OPEN if transport else Reach.ALL
    caller = Caller(cwd=str(location.place.folder), agent=agent, reach=reach)
    return _Host(transport or functools.partial(call, home), caller, home, plugin, location)


@attrs.frozen
class _HomeHost(Bound, sdk.HomeHost):
    _home: Home
    _plugin: str

    @property
    def data_folder(self) -> Path:
        return Path(self._home.extensions, self._plugin)

    @property
    def connection_folder(self) -> Path:
        return self.data_folder / CONNECTION

    def settings(self, kind: type[_T]) -> _T:
        return extension_settings(load_config(self._home), self._plugin, kind)

    def clean(self, text: str) -> str:
        return Cleaner.of(self._home)(text)

    def embed(self, texts: Sequence[str]) -> list[bytes] | None:
        from memorax.embedding.encoder import load_encoder

        encoder = load_encoder(self._home.root)
        return [encoder.encode(well_formed(text)).tobytes() for text in texts] if encoder else None

    def command(self, *arguments: str) -> sdk.Runner:
        return sdk.Runner(
            argv=(sys.executable, "-E", "-P", "-m", "memorax", *arguments),
            environment={"MEMORAX_HOME": self._home.root, STARTS_NO_BACKEND: "1"},
        )

    def at(self, folder: Path) -> sdk.Host:
        location = location_here(self._home, folder)
        caller = attrs.evolve(self._caller, cwd=str(location.place.folder), scope="")
        if caller.is_bound and caller.reach is not Reach.OPEN:
            here = location_here(self._home, Path(self._caller.cwd))
            if location.scope != here.scope:  # which must not pass for the caller's own
                agent = caller.agent and Agent(client=caller.agent.client)
                caller = attrs.evolve(caller, agent=agent, reach=Reach.OPEN)
        return _Host(self._transport, caller, self._home, self._plugin, location)

    def outward(self) -> Self:
        return attrs.evolve(self, caller=attrs.evolve(self._caller, reach=Reach.OPEN))

    def local(self) -> Self:
        is_background = not self._caller.cwd
        return attrs.evolve(self, caller=Caller()) if is_background else self

    def call(self, operation: str, /, **request: object) -> Json:
        if operation not in CALLED_BY_NAME:
            raise ValueError(f"there is no operation {operation!r}")
        if self._caller.cwd:
            request |= {
                "cwd": self._caller.cwd,
                "agent": codec.converter.unstructure(self._caller.agent),
            }
        with as_refusal():
            return self._transport(operation, request | {"reach": self._caller.reach})

    def sign_in_link(self) -> str:
        return self._ask(SignInRequest(self._plugin)).url

    def wake(self) -> None:
        self._ask(WakeRequest(self._plugin))


@attrs.frozen
class _Host(_HomeHost, sdk.Host):
    _location: Location

    def _ask(self, request: Request[Response]) -> Response:
        if self._location.checkout.kind is ScopeKind.GENERAL:  # which a folder does not tell
            return self.in_scope(self._location.scope)._ask(request)
        return super()._ask(request)

    @property
    def project(self) -> sdk.Project:
        place = self._location.place
        if self._location.checkout.kind is ScopeKind.GENERAL:
            # Each chat without a project has a folder of its own, but they share one memory.
            shared = Path(self._home.general)
            shared.mkdir(exist_ok=True)
            place = Place(folder=shared, root=shared)
        return sdk.Project(
            scope=self._location.scope,
            remote=self._location.checkout.remote,
            root=place.root,
            main_root=place.main_root,
            is_repository=place.repository is not None,
            branch=place.repository.head()[0] if place.repository else "",
            is_confined=self._location.policy.confines,
            is_off=self._location.policy.mode is Mode.OFF,
        )

    def runner(self, client: str, job: sdk.Job) -> sdk.Runner:
        if not self._location.policy.recalls(client):
            raise sdk.Refusal(f"a project rule keeps {client} out here.", "see `memorax rules`.")
        runner = discover().adapter(client).runner(job)
        return attrs.evolve(runner, environment={**runner.environment, "MEMORAX_DISABLE": "1"})

    def landmarks(self) -> list[sdk.Landmark | sdk.Finding]:
        found: list[sdk.Landmark | sdk.Finding] = []
        for extension in discover().extensions:
            try:
                found += extension.landmarks(attrs.evolve(self, plugin=extension.name))
            except MemoraxError as error:
                found.append(sdk.Finding(problem=str(error), hint=error.hint))
        return found

    def reconcile(self) -> bool:
        try:
            if self._caller.reach is Reach.ALL and backend_port(self._home) is None:
                return False
            self._ask(ReconcileRequest())
        except (sdk.Refusal, OSError):  # as from a sandbox
            return False
        return True

    def memories(
        self, kind: str, *, limit: int, this_branch: bool = False, attended: bool = False
    ) -> list[sdk.StoredMemory]:
        return self._ask(OfKindRequest(kind, limit, this_branch, attended)).memories

    def save(self, kind: str, key: str, text: str, data: Mapping[str, str]) -> str:
        return self._ask(PutRequest(kind, key, text, dict(data))).id

    def retire(self, memory_id: str) -> None:
        self._ask(RetireRequest(memory_id))

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return self._ask(SimilarityRequest(text, tuple(others))).values
