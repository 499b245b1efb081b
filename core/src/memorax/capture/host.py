"""The `Host` that extensions get. It is the same in a command, the MCP server and the backend."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import attrs

from memorax import sdk
from memorax.capture.cleaning import Cleaner
from memorax.connection.calls import Json, call
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.scope.locator import Location, location_of, place_for
from memorax.scope.places import Place
from memorax.scope.registry import Registry, ScopeKind
from memorax.settings import codec
from memorax.settings.config import extension_settings, load_config
from memorax.settings.home import Home

_T = TypeVar("_T")


def location_here(home: Home, folder: Path, adapter: Adapter | None = None) -> Location:
    """For a process other than the backend. Nothing is written."""
    place, registry = place_for(adapter, folder), Registry(home)
    return location_of(home, registry, registry.locate(place), place)


@attrs.frozen
class PluginHost:
    _home: Home
    _plugin: str
    _location: Location
    _agent: Json | None = None

    @property
    def project(self) -> sdk.Project:
        place, policy = self._location.place, self._location.policy
        if self._location.checkout.kind is ScopeKind.GENERAL:
            # Each chat without a project has a folder of its own, but they share one memory.
            shared = Path(self._home.root, "general")
            shared.mkdir(exist_ok=True)
            place = Place(folder=shared, root=shared)
        return sdk.Project(
            root=place.root,
            main_root=place.main_root,
            is_repository=place.repository is not None,
            branch=place.repository.head()[0] if place.repository else "",
            is_confined=policy.sealed or policy.clients is not None,
        )

    @property
    def data_folder(self) -> Path:
        return Path(self._home.root, "extensions", self._plugin)

    def settings(self, kind: type[_T]) -> _T:
        return extension_settings(load_config(self._home), self._plugin, kind)

    def clean(self, text: str) -> str:
        return Cleaner.of(self._home)(text)

    def runner(self, client: str, job: sdk.Job) -> sdk.Runner:
        if not self._location.policy.recalls(client):
            raise sdk.Refusal(f"a project rule keeps {client} out here.", "see `memorax rules`.")
        runner = discover().adapter(client).runner(job)
        return attrs.evolve(runner, environment={**runner.environment, "MEMORAX_DISABLE": "1"})

    def memories(
        self, kind: str, *, limit: int, this_branch: bool = False
    ) -> list[sdk.StoredMemory]:
        found = self._call("of-kind", kind=kind, limit=limit, this_branch=this_branch)
        return codec.converter.structure(found["memories"], list[sdk.StoredMemory])

    def save(self, kind: str, key: str, text: str, data: Mapping[str, str]) -> str:
        return str(self._call("put", kind=kind, key=key, text=text, data=dict(data))["id"])

    def retire(self, memory_id: str) -> None:
        self._call("retire", id=memory_id)

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return list(self._call("similarity", text=text, others=list(others))["values"])

    def _call(self, operation: str, **request: object) -> Json:
        where = {"cwd": str(self._location.place.folder), "agent": self._agent}
        return call(self._home, operation, {**where, **request})
