"""What extensions need to keep something in step with the memories."""

import attrs
from attrs import validators

from memorax.capture.records import Record
from memorax.operations.asking import Request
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
    keys: list[tuple[str, str]] = attrs.field(factory=list)
    """In place of a cursor: the scope and id of memories whose last change is wanted."""


@attrs.frozen
class Change:
    scope: str
    id: str
    record: Record | None
    """None for a memory that is forgotten or erased."""
    withdrawn: bool
    """It moved to another scope, or was a copy whose original was taken back."""


@attrs.frozen
class Changes:
    changes: list[Change]
    cursor: int
    more: bool


async def changes(services: Services, request: ChangesRequest) -> Changes:
    library, cursor = services.library, services.library.last_change
    if request.after is None:
        return Changes(await _last_changes(services, request.keys), cursor, more=False)
    keys = await library.changed_between(request.after, cursor, request.scopes, request.limit)
    found = await _last_changes(services, [(scope, memory_id) for _, scope, memory_id in keys])
    more = len(keys) == request.limit
    return Changes(found, keys[-1][0] if more else cursor, more)


async def _last_changes(services: Services, keys: list[tuple[str, str]]) -> list[Change]:
    found = []
    for scope, memory_id in keys:
        memory = (await services.library.shelf(scope)).get(memory_id)
        if memory and not memory.notes.document_of:
            record = None if memory.status is Status.FORGOTTEN else Record.of(memory)
            found.append(Change(scope, memory_id, record, memory.notes.withdrawn))
    return found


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
    mode: Mode


@attrs.frozen
class Scopes:
    scopes: list[Scope]


async def scopes(services: Services, request: Request) -> Scopes:
    if request.cwd:
        await services.locate(request.cwd)  # the caller's project may be new to the backend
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


@attrs.frozen
class WakeRequest:
    plugin: str


async def wake(services: Services, request: WakeRequest) -> Nothing:
    if alarm := services.alarms.get(request.plugin):
        alarm.set()
    return Nothing()
