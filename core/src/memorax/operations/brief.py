"""What a context begins with: preferences, work in progress, pressing tasks and lessons."""

import asyncio
import contextlib

import attrs

from memorax import sdk
from memorax.api.request import Agent
from memorax.lessons import advice
from memorax.operations.extension_calls import gather, host_of
from memorax.operations.lessons import lessons_for
from memorax.operations.services import Services
from memorax.plugins.extension import Extension
from memorax.recall.offers import FRAME_CHARACTERS, size_of
from memorax.scope.locator import Location
from memorax.scope.sessions import Session

_FOR_SESSION, _FOR_SUBAGENT = 1500, 1000
_SECONDS, _OPEN_TURN_SECONDS = 0.4, 0.15
_LESSONS_TITLE = "Commands that failed before, here or in other projects"


async def store_open_turns(services: Services, location: Location, session: Session) -> None:
    """Before a session's brief, which tells of them."""
    with contextlib.suppress(TimeoutError):
        storing = services.worker.store_open_turns(location.scope, session)
        await asyncio.wait_for(asyncio.shield(storing), _OPEN_TURN_SECONDS)


async def brief_for(
    services: Services, location: Location, session: Session, seconds: float, *, for_subagent: bool
) -> list[sdk.Offer]:
    """What users wrote to be told keeps its own limits. The rest shares one."""
    opening = sdk.Opening(client=session.client, session=session.id, is_subagent=for_subagent)
    agent = Agent(client=session.client, session=session.id)

    def ask(extension: Extension) -> list[sdk.Offer]:
        return extension.brief(host_of(services, extension, location, agent), opening)

    offers, is_complete = await gather(services, "memorax_brief", ask, min(seconds, _SECONDS))
    if not for_subagent:
        # An extension that was late gets another chance at the next prompt.
        session.is_briefed = is_complete or session.prompts > 3
        offers = [offer for offer in offers if offer.key not in session.offered]
    room = (_FOR_SUBAGENT if for_subagent else _FOR_SESSION) - FRAME_CHARACTERS
    taken = [offer for offer in offers if offer.by_user]
    for offer in sorted(offers, key=lambda offer: -offer.priority):
        if not offer.by_user and size_of(offer) <= room:
            taken.append(offer)
            room -= size_of(offer)
    if for_subagent or _LESSONS_TITLE not in session.offered:
        taken += await _lessons(services, location, session, room)
    return taken


async def _lessons(
    services: Services, location: Location, session: Session, room: int
) -> list[sdk.Offer]:
    lines: list[str] = []
    ids: list[str] = []

    def offer(lines: list[str]) -> sdk.Offer:
        return sdk.Offer(key=_LESSONS_TITLE, title=_LESSONS_TITLE, text="\n".join(lines))

    for known, line in advice.warnings(await lessons_for(services, location), location.place.root):
        if size_of(offer([*lines, line])) <= room:
            lines.append(line)
            ids.append(known.memory.id)
    if not lines:
        return []
    services.trace(location, session, "lesson", "briefed", memories=ids, quoted=ids)
    return [attrs.evolve(offer(lines), memories=tuple(ids))]


def trace_offers(
    services: Services, location: Location, session: Session, told: list[sdk.Offer], outcome: str
) -> None:
    """`outcome` is "injected" at a prompt, "briefed" at a start, or "delegated" to a subagent."""
    if told:
        # Not their text, which erasing a memory or editing a file could not reach here.
        titles = "; ".join(offer.title.partition(":")[0] for offer in told)
        ids = [memory for offer in told for memory in offer.memories]
        services.trace(location, session, "notes", outcome, detail=titles, memories=ids)
