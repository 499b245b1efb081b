"""List and outline a project's sessions, and count its memories by day."""

import asyncio
import re
import shlex
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

from memorax.api.memories import Summary
from memorax.api.records import Status
from memorax.api.request import Caller
from memorax.api.scopes import (
    Activity,
    ActivityRequest,
    SessionList,
    SessionOutline,
    SessionRequest,
    SessionsRequest,
    SessionSummary,
)
from memorax.operations.caller import locate
from memorax.operations.memories import each_memory
from memorax.operations.services import Services
from memorax.operations.views import summary_of
from memorax.store.memory import Memory

_Key = tuple[str, str]
"""Client and session."""
# No shell reads these specially, and no program takes such an id for an option.
_PLAIN_ID = re.compile(r"\w[\w.:-]*", re.ASCII)


async def _by_session(services: Services, caller: Caller) -> list[tuple[_Key, list[Memory]]]:
    """Give the last active session first, and in each the oldest memory."""
    held: defaultdict[_Key, list[Memory]] = defaultdict(list)
    async for memory in await each_memory(services, (await locate(services, caller)).scope):
        if memory.source.session and memory.status is Status.ACTIVE:
            held[memory.source.client, memory.source.session].append(memory)

    def ordered() -> list[tuple[_Key, list[Memory]]]:
        for memories in held.values():
            memories.sort(key=lambda memory: memory.order)
        return sorted(held.items(), key=lambda pair: pair[1][-1].order, reverse=True)

    return await asyncio.to_thread(ordered)


def _opening(memories: list[Memory]) -> Summary:
    """The first turn or, if that approved a plan, the plan: it says what the work was."""
    turn = next((memory for memory in memories if memory.user), memories[0])
    return summary_of(next((m for m in memories if m.notes.approved_in == turn.id), turn))


async def sessions(services: Services, caller: Caller, request: SessionsRequest) -> SessionList:
    found = await _by_session(services, caller)
    page = [
        SessionSummary(first=_opening(held), last_at=held[-1].created_at, memories=len(held))
        for _, held in found[request.offset :][: request.limit]
    ]
    return SessionList(page, len(found))


async def session(services: Services, caller: Caller, request: SessionRequest) -> SessionOutline:
    found, wanted = await _by_session(services, caller), (request.client, request.session)
    place = next((n for n, (key, _) in enumerate(found) if key == wanted), None)
    if place is None:
        return SessionOutline(ids=[], resume="", earlier=None, later=None)
    held = found[place][1]
    is_own = not all(memory.source.author for memory in held)
    return SessionOutline(
        ids=[memory.id for memory in held],
        resume=_resume_command(services, *wanted) if is_own else "",
        earlier=_opening(found[place + 1][1]) if place + 1 < len(found) else None,
        later=_opening(found[place - 1][1]) if place else None,
    )


def _resume_command(services: Services, client: str, session: str) -> str:
    clients = {adapter.client.id: adapter.client for adapter in services.plugins.connectable}
    if client not in clients or not _PLAIN_ID.fullmatch(session):
        return ""
    return shlex.join(word.replace("{session}", session) for word in clients[client].resume)


async def activity(services: Services, caller: Caller, request: ActivityRequest) -> Activity:
    today = datetime.now().astimezone().date()
    dates = [today - timedelta(days=back) for back in reversed(range(request.days))]
    start = datetime.combine(dates[0], datetime.min.time()).astimezone()
    end = start + timedelta(days=request.days + 1)
    days: defaultdict[date, Counter[str]] = defaultdict(Counter)
    kinds: Counter[str] = Counter()
    clients: Counter[str] = Counter()
    async for memory in await each_memory(services, (await locate(services, caller)).scope):
        if memory.status is Status.ACTIVE:
            kinds[memory.kind] += 1
            clients[memory.source.client] += 1
            if start <= memory.created_at < end:
                days[memory.created_at.astimezone().date()][memory.source.client] += 1
    return Activity(
        days={day.isoformat(): dict(days[day]) for day in dates},
        kinds=dict(kinds),
        clients=dict(clients),
    )
