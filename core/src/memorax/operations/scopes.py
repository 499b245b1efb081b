"""List the projects that MemoraX knows."""

import attrs

from memorax.api.request import Caller, Reach
from memorax.api.scopes import Scope, Scopes, ScopesRequest
from memorax.operations.caller import readable
from memorax.operations.services import Services
from memorax.scope.registry import USER_SCOPE


async def scopes(services: Services, caller: Caller, request: ScopesRequest) -> Scopes:
    if caller.cwd:
        await services.locate(caller.cwd)  # the caller's project may be new to the backend
    found, may_read = [], await readable(services, caller)
    for scope in dict.fromkeys((*services.locator.scopes(), *services.library.active, USER_SCOPE)):
        location = services.locator.scope(scope)
        checkout, place = location.checkout, location.place
        folder = "" if place.gone else str(place.root)
        described = Scope(
            id=scope,
            kind=USER_SCOPE if scope == USER_SCOPE else checkout.kind,
            name=checkout.remote or folder or checkout.path or scope,
            remote=checkout.remote,
            folder=folder,
            memories=services.library.active[scope],
            is_confined=location.policy.confines,
            mode=location.policy.mode,
        )
        if may_read(scope):
            found.append(described)
        elif caller.reach is Reach.OPEN:  # it must learn that what it sent is no longer wanted
            unnamed = attrs.evolve(described, name=scope, remote="", folder="", memories=0)
            found.append(attrs.evolve(unnamed, is_confined=True))
    return Scopes(found)
