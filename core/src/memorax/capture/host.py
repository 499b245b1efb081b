"""The hosts that extensions get. They are the same in a command, the MCP server and the backend."""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import attrs

from memorax import sdk
from memorax.capture.cleaning import Cleaner
from memorax.connection.calls import EXTENSION_OPERATIONS, STARTS_NO_BACKEND, Json, call
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.redaction.secrets import well_formed
from memorax.scope.locator import Location, location_of, place_for
from memorax.scope.places import Place
from memorax.scope.registry import Registry, ScopeKind
from memorax.settings import codec
from memorax.settings.config import extension_settings, load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.home import CONNECTION, Home

_T = TypeVar("_T")
Caller = Callable[[Home, str, Json], Json]


def location_here(home: Home, folder: Path, adapter: Adapter | None = None) -> Location:
    """For a process other than the backend. Nothing is written."""
    place, registry = place_for(adapter, folder), Registry(home)
    return location_of(home, registry, registry.locate(place), place)


@attrs.frozen
class PluginHomeHost:
    _home: Home
    _plugin: str
    _caller: Caller = attrs.field(default=call, kw_only=True)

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

    def at(self, folder: Path) -> "PluginHost":
        location = location_here(self._home, folder)
        return PluginHost(self._home, self._plugin, location, caller=self._caller)

    def call(self, operation: str, /, **request: object) -> Json:
        if operation not in EXTENSION_OPERATIONS:
            raise ValueError(f"there is no operation {operation!r}")
        return self._call(operation, **request)

    def sign_in_link(self) -> str:
        return str(self._call("sign-in", plugin=self._plugin)["url"])

    def wake(self) -> None:
        self._call("wake", plugin=self._plugin)

    def _call(self, operation: str, /, **request: object) -> Json:
        try:
            return self._caller(self._home, operation, request)
        except MemoraxError as error:
            raise sdk.Refusal(str(error), error.hint) from error


@attrs.frozen
class PluginHost(PluginHomeHost):
    _location: Location
    _agent: Json | None = None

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
        )

    def runner(self, client: str, job: sdk.Job) -> sdk.Runner:
        if not self._location.policy.recalls(client):
            raise sdk.Refusal(f"a project rule keeps {client} out here.", "see `memorax rules`.")
        runner = discover().adapter(client).runner(job)
        return attrs.evolve(runner, environment={**runner.environment, "MEMORAX_DISABLE": "1"})

    def memories(
        self, kind: str, *, limit: int, this_branch: bool = False, attended: bool = False
    ) -> list[sdk.StoredMemory]:
        found = self._call(
            "of-kind", kind=kind, limit=limit, this_branch=this_branch, attended=attended
        )
        return codec.converter.structure(found["memories"], list[sdk.StoredMemory])

    def save(self, kind: str, key: str, text: str, data: Mapping[str, str]) -> str:
        return str(self._call("put", kind=kind, key=key, text=text, data=dict(data))["id"])

    def retire(self, memory_id: str) -> None:
        self._call("retire", id=memory_id)

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return list(self._call("similarity", text=text, others=list(others))["values"])

    def _call(self, operation: str, /, **request: object) -> Json:
        where = {"cwd": str(self._location.place.folder), "agent": self._agent}
        return super()._call(operation, **request | where)
