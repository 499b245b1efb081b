"""The clients' past sessions, by the project that they belong to."""

import functools
from collections.abc import Iterable

import attrs

from memorax import sdk
from memorax.plugins.adapter import Adapter
from memorax.scope.locator import place_for
from memorax.scope.places import Place
from memorax.scope.rules import policy_at
from memorax.settings.config import load_config
from memorax.settings.home import Home


@attrs.frozen
class PastProject:
    place: Place
    sessions: list[tuple[Adapter, sdk.PastSession]] = attrs.field(factory=list)


@attrs.frozen
class Past:
    projects: list[PastProject]
    """The busiest first."""
    damaged: list[sdk.Damaged]
    withheld: int
    """How many sessions the project rules keep out."""


def find_past(home: Home, adapters: Iterable[Adapter]) -> Past:
    rules = load_config(home).projects
    place_of = functools.cache(place_for)
    projects: dict[str, PastProject] = {}
    damaged, withheld = [], 0
    for adapter in adapters:
        for session in adapter.sessions(None):
            if isinstance(session, sdk.Damaged):
                damaged.append(session)
            elif session.cwd is None:
                cause = "it names no folder; import it by path, from its project"
                damaged.append(sdk.Damaged(record=session.record, cause=cause))
            elif policy_at(rules, place := place_of(adapter, session.cwd)).captures(
                adapter.client.id
            ):
                key = (place.repository and place.repository.remote) or str(place.main_root)
                projects.setdefault(key, PastProject(place)).sessions.append((adapter, session))
            else:
                withheld += 1
    return Past(sorted(projects.values(), key=lambda p: -len(p.sessions)), damaged, withheld)
