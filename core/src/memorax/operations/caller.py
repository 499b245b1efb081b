"""Resolve a request's project, the rules that hold in it, and the memories that it names."""

import functools
from collections.abc import Callable

import attrs

from memorax.api.request import Agent, Caller, Reach
from memorax.operations.services import Services
from memorax.scope.locator import Location
from memorax.scope.registry import GENERAL_SCOPE, USER_SCOPE
from memorax.settings.errors import MemoraxError
from memorax.store.memory import Memory


def _is_known(services: Services, scope: str) -> bool:
    return scope in (
        USER_SCOPE,
        GENERAL_SCOPE,
        *services.library.active,
        *services.locator.scopes(),
    )


async def locate(
    services: Services, caller: Caller, *, reads: bool = True, may_be_new: bool = False
) -> Location:
    if caller.agent:
        location = await _locate_agent(services, caller.cwd, caller.agent, reads=reads)
    elif caller.scope:
        if not (reads or may_be_new or _is_known(services, caller.scope)):
            raise MemoraxError(f"there is no scope {caller.scope!r}.", "`scopes()` has the ids.")
        location = services.locator.scope(caller.scope)
    else:
        location = await services.locate(caller.cwd)
    is_own = bool(caller.agent) or not caller.scope
    must_be_open = caller.reach is Reach.OPEN or (caller.is_bound and not is_own)
    # A write answers with stored text too, such as the similar memories.
    if (reads or not may_be_new) and must_be_open and services.locator.is_closed(location.scope):
        raise MemoraxError(
            "a project rule keeps this project's memories in.", "see `memorax rules`."
        )
    return location


async def readable(services: Services, caller: Caller) -> Callable[[str], bool]:
    """Give the test of a scope, for the requests that look beyond the caller's own."""
    if not caller.is_bound:
        return lambda scope: True
    own = None
    if caller.reach is not Reach.OPEN and caller.cwd:
        own = (await locate(services, attrs.evolve(caller, scope=""))).scope
    return functools.cache(lambda scope: scope == own or not services.locator.is_closed(scope))


async def _locate_agent(services: Services, cwd: str, agent: Agent, *, reads: bool) -> Location:
    location = await services.locate(cwd)
    if agent.client:
        adapter, folder = services.plugins.adapter(agent.client), location.place.folder
        # A copy, so that only hooks ever pin a session.
        session = attrs.evolve(services.sessions.get(agent.client, agent.session))
        location = (
            await services.locator.session(session, session.folder or folder, adapter) or location
        )
        if session.is_guarded and not reads:
            raise MemoraxError(
                "this session works in a project that the user's rules keep apart.",
                "Go on without saving.",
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
