"""List a project's sessions, and count its memories by day."""

import asyncio
import heapq
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

from memorax.api.records import Status
from memorax.api.request import Caller
from memorax.api.scopes import (
    Activity,
    ActivityRequest,
    SessionList,
    SessionsRequest,
    SessionSummary,
)
from memorax.operations.caller import locate
from memorax.operations.memories import each_memory
from memorax.operations.services import Services
from memorax.operations.views import summary_of
from memorax.store.memory import Memory


async def sessions(services: Services, caller: Caller, request: SessionsRequest) -> SessionList:
    first: dict[tuple[str, str], Memory] = {}
    last: dict[tuple[str, str], datetime] = {}
    counts: Counter[tuple[str, str]] = Counter()
    async for memory in await each_memory(services, (await locate(services, caller)).scope):
        if memory.source.session and memory.status is Status.ACTIVE:
            key, at = (memory.source.client, memory.source.session), memory.created_at
            counts[key] += 1
            if key not in first or at < first[key].created_at:
                first[key] = memory
            if key not in last or at > last[key]:
                last[key] = at
    end = request.offset + request.limit
    keys = await asyncio.to_thread(heapq.nlargest, end, reversed(last), last.__getitem__)
    page = [
        SessionSummary(first=summary_of(first[key]), last_at=last[key], memories=counts[key])
        for key in keys[request.offset :]
    ]
    return SessionList(page, len(last))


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
