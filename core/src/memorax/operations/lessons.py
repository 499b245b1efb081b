"""List a project's lessons, and those of the machine that hold in it."""

from collections import defaultdict
from datetime import datetime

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
    own = request.scopes or (location.scope,)
    told: defaultdict[str, list[datetime]] = defaultdict(list)
    for event in await services.journal.latest(None, "", 0, steps=("lesson",)):
        for memory_id in event.quoted if event.scope in own else ():
            told[memory_id].append(event.at)
    return Lessons([_summary(each, told[each.memory.id], own) for each in costliest_first(known)])


def _summary(known: Known, told: list[datetime], own: tuple[str, ...]) -> LessonSummary:
    lesson = known.lesson
    since = [seen for seen in lesson.sightings.values() if told and seen.at > told[0]]
    return LessonSummary(
        id=known.memory.id,
        text=known.text,
        failures=lesson.failures,
        sessions=lesson.sessions,
        last_at=lesson.last_at,
        strength=round(lesson.strength, 2),
        of_machine=known.memory.scope not in own,
        told=len(told),
        first_told_at=told[0] if told else None,
        failures_since=sum(seen.failures for seen in since),
    )
