"""List a project's lessons, and those of the machine that hold in it."""

from memorax.api.request import Caller
from memorax.api.search import Lessons, LessonsRequest, LessonSummary
from memorax.lessons.advice import Known, costliest_first
from memorax.operations.caller import locate, readable
from memorax.operations.services import Services
from memorax.scope.locator import Location
from memorax.settings.config import load_config


async def lessons_for(services: Services, location: Location) -> list[Known]:
    """Give those that an agent may be told here."""
    if not load_config(services.home).lessons.enabled:
        return []
    own = await services.lessons.of(location.scope)
    if location.policy.confines:
        return own
    return [*own, *await services.lessons.of_machine(location.scope)]


async def list_lessons(services: Services, caller: Caller, request: LessonsRequest) -> Lessons:
    location = await locate(services, caller)
    if request.scopes and not caller.agent:
        scopes = filter(await readable(services, caller), request.scopes)
        known = [each for scope in scopes for each in await services.lessons.of(scope)]
    else:
        known = await lessons_for(services, location) or await services.lessons.of(location.scope)
    return Lessons(
        [
            LessonSummary(
                id=each.memory.id,
                text=each.text,
                failures=each.lesson.failures,
                sessions=each.lesson.sessions,
                last_at=each.lesson.last_at,
                strength=round(each.lesson.strength, 2),
                of_machine=each.memory.scope not in (request.scopes or [location.scope]),
            )
            for each in costliest_first(known)
        ]
    )
