"""What extensions need to keep something in step with the memories."""

import attrs
from attrs import validators

from memorax.capture.records import Record
from memorax.operations.health import Nothing
from memorax.operations.services import Services
from memorax.scope.registry import USER_SCOPE
from memorax.settings.config import Mode
from memorax.store.memory import Status


@attrs.frozen(kw_only=True)
class ChangesRequest:
    after: int | None = None
    """A cursor. 0 is before everything; none asks only for the present one."""
    scopes: tuple[str, ...] = ()
    limit: int = attrs.field(default=200, validator=[validators.ge(1), validators.le(1000)])


@attrs.frozen
class Change:
    scope: str
    id: str
    record: Record | None
    """None for a memory that is forgotten or erased."""


@attrs.frozen
class Changes:
    changes: list[Change]
    cursor: int
    more: bool


async def changes(services: Services, request: ChangesRequest) -> Changes:
    library, cursor = services.library, services.library.last_change
    if request.after is None:
        return Changes([], cursor, more=False)
    keys = await library.changed_between(request.after, cursor, request.scopes, request.limit)
    found = []
    for _, scope, memory_id in keys:
        memory = (await library.shelf(scope)).get(memory_id)
        if memory and not memory.notes.document_of:
            is_gone = memory.status is Status.FORGOTTEN
            found.append(Change(scope, memory_id, None if is_gone else Record.of(memory)))
    more = len(keys) == request.limit
    return Changes(found, keys[-1][0] if more else cursor, more)


@attrs.frozen(kw_only=True)
class Scope:
    id: str
    kind: str
    name: str
    remote: str
    folder: str
    """One of its checkouts, if any is still there."""
    memories: int
    is_confined: bool
    is_off: bool


@attrs.frozen
class Scopes:
    scopes: list[Scope]


async def scopes(services: Services, request: Nothing) -> Scopes:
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
                is_off=location.policy.mode is Mode.OFF,
            )
        )
    return Scopes(found)


@attrs.frozen
class WakeRequest:
    plugin: str


async def wake(services: Services, request: WakeRequest) -> Nothing:
    if alarm := services.alarms.get(request.plugin):
        alarm.set()
    return Nothing()
