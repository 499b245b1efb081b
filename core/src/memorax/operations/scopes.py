"""List the projects that MemoraX knows."""

from memorax.api.request import Caller
from memorax.api.scopes import Scope, Scopes, ScopesRequest
from memorax.operations.services import Services
from memorax.scope.registry import USER_SCOPE


async def scopes(services: Services, caller: Caller, request: ScopesRequest) -> Scopes:
    if caller.cwd:
        await services.locate(caller.cwd)  # the caller's project may be new to the backend
    found = []
    for scope in dict.fromkeys((*services.locator.scopes(), *services.library.active, USER_SCOPE)):
        location = services.locator.scope(scope)
        checkout, place = location.checkout, location.place
        folder = "" if place.gone else str(place.root)
        found.append(
            Scope(
                id=scope,
                kind=USER_SCOPE if scope == USER_SCOPE else checkout.kind,
                name=checkout.remote or folder or checkout.path or scope,
                remote=checkout.remote,
                folder=folder,
                memories=services.library.active[scope],
                is_confined=location.policy.confines,
                mode=location.policy.mode,
            )
        )
    return Scopes(found)
