"""The clients' past sessions, by the project that they belong to."""

import functools
import glob
import operator
from collections.abc import Iterable
from pathlib import Path

import attrs

from memorax import sdk
from memorax.plugins.adapter import Adapter
from memorax.scope.locator import place_for
from memorax.scope.places import Place, read_place
from memorax.scope.rules import Policy, policy_at
from memorax.settings.config import ProjectRule, load_config
from memorax.settings.home import Home

_BELOW_A_RULE = ("", "*", "*/*", "*/*/*")


@attrs.frozen
class PastProject:
    place: Place
    sessions: list[tuple[Adapter, sdk.PastSession]] = attrs.field(factory=list)


@attrs.frozen
class Past:
    projects: list[PastProject]
    """The busiest first."""
    damaged: list[sdk.Damaged]
    withheld: list[str]
    """The ids of the sessions that the project rules keep out."""


def find_past(home: Home, adapters: Iterable[Adapter]) -> Past:
    rules = load_config(home).projects
    place_of = functools.cache(place_for)
    placed: list[tuple[Place, Adapter, sdk.PastSession]] = []
    damaged = []
    for adapter in adapters:
        for session in adapter.sessions(None):
            if isinstance(session, sdk.Damaged):
                damaged.append(session)
            elif session.cwd is None:
                cause = "it names no folder; import it by path, from its project"
                damaged.append(sdk.Damaged(record=session.record, cause=cause))
            else:
                placed.append((place_of(adapter, session.cwd, session.remote), adapter, session))
    # Folders that exist come first: they name the project, and show which rules it is under.
    placed.sort(key=lambda each: each[0].gone)
    policies = {place: policy_at(rules, place) for place in _places(rules, placed)}
    projects: dict[str, PastProject] = {}
    withheld = []
    for place, adapter, session in placed:
        if _policy(place, policies).captures(adapter.client.id):
            key = place.remote or str(place.main_root)
            projects.setdefault(key, PastProject(place)).sessions.append((adapter, session))
        else:
            withheld.append(session.id)
    return Past(sorted(projects.values(), key=lambda p: -len(p.sessions)), damaged, withheld)


def _places(
    rules: Iterable[ProjectRule], placed: list[tuple[Place, Adapter, sdk.PastSession]]
) -> set[Place]:
    """Give those of the sessions and, if one is gone, the repositories that a rule covers."""
    places = {place for place, _, _ in placed}
    if any(place.former_remote for place in places):
        roots = (Path(rule.path).expanduser() for rule in rules if rule.path)
        patterns = (str(root / below / ".git") for root in roots for below in _BELOW_A_RULE)
        places |= {read_place(Path(path).parent) for each in patterns for path in glob.glob(each)}
    return places


def _policy(place: Place, policies: dict[Place, Policy]) -> Policy:
    """A removed worktree is under the rules of every checkout that it may have belonged to."""
    if not place.former_remote:
        return policies[place]
    related = (policy for other, policy in policies.items() if other.remote == place.remote)
    return functools.reduce(operator.or_, related)
