"""Resolve a request's project, the rules that hold in it, and the memories that it names."""

import attrs

from memorax.api.request import Caller
from memorax.operations.services import Services
from memorax.scope.locator import Location
from memorax.scope.registry import USER_SCOPE
from memorax.settings.errors import MemoraxError
from memorax.store.memory import Memory


def _is_known(services: Services, scope: str) -> bool:
    return scope in (USER_SCOPE, *services.library.active, *services.locator.scopes())


async def locate(
    services: Services, caller: Caller, *, reads: bool = True, may_be_new: bool = False
) -> Location:
    if (agent := caller.agent) is None:
        if caller.scope:
            if not (reads or may_be_new or _is_known(services, caller.scope)):
                raise MemoraxError(
                    f"there is no scope {caller.scope!r}.", "`scopes()` has the ids."
                )
            return services.locator.scope(caller.scope)
        return await services.locate(caller.cwd)
    location = await services.locate(caller.cwd)
    if agent.client:
        adapter, folder = services.plugins.adapter(agent.client), location.place.folder
        # A copy, so that only hooks ever pin a session.
        session = attrs.evolve(services.sessions.get(agent.client, agent.session))
        location = (
            await services.locator.session(session, session.folder or folder, adapter) or location
        )
    if not (location.policy.recalls if reads else location.policy.captures)(agent.client):
        raise MemoraxError("the user's rules keep memory off in this project.", "Go on without it.")
    return location


async def find_memory(services: Services, scope: str, wanted: str) -> Memory:
    """Find a memory of this scope or the user's, by its id or a beginning that only one id has."""
    shelves = [await services.library.shelf(name) for name in dict.fromkeys((scope, USER_SCOPE))]
    matches = [shelf[wanted] for shelf in shelves if wanted in shelf and shelf[wanted].whole_text][
        :1
    ]
    if not matches and wanted:
        begun = (m for shelf in shelves for key, m in shelf.items() if key.startswith(wanted))
        matches = [memory for memory in begun if memory.whole_text]
    if len(matches) > 1:
        raise MemoraxError(f"{len(matches)} ids begin with {wanted!r}.", "give more of the id.")
    if not matches:
        raise MemoraxError(
            f"this scope has no memory {wanted!r}.",
            "ids belong to a project: run this in its folder, and see `memorax list`.",
        )
    return matches[0]


def refuse_to_leak(location: Location) -> None:
    if location.policy.confines:
        raise MemoraxError(
            "this project is sealed or open to some clients only, so nothing may leave it.",
            "see `memorax rules`.",
        )
