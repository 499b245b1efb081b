"""Views of a whole scope: its sessions, its activity by day, and what has gone stale."""

import asyncio
import heapq
import time
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

import attrs
from attrs import validators

from memorax.operations.asking import Request, locate
from memorax.operations.browsing import each_memory, newest
from memorax.operations.services import Services
from memorax.operations.views import Result, Summary
from memorax.recall.pacing import paced
from memorax.store.memory import Memory, Status

_STALE_SECONDS = 1.0
_STALE_CHECKS = 5000


@attrs.frozen(kw_only=True)
class PagedRequest(Request):
    limit: int = attrs.field(default=20, validator=[validators.ge(1), validators.le(1000)])
    offset: int = attrs.field(default=0, validator=validators.ge(0))


@attrs.frozen(kw_only=True)
class Session:
    first: Summary
    last_at: datetime
    memories: int


@attrs.frozen
class Sessions:
    sessions: list[Session]
    total: int


async def sessions(services: Services, request: PagedRequest) -> Sessions:
    """The one that was last active comes first."""
    first: dict[tuple[str, str], Memory] = {}
    last: dict[tuple[str, str], datetime] = {}
    counts: Counter[tuple[str, str]] = Counter()
    async for memory in await each_memory(services, (await locate(services, request)).scope):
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
        Session(first=Summary.of(first[key]), last_at=last[key], memories=counts[key])
        for key in keys[request.offset :]
    ]
    return Sessions(page, len(last))


@attrs.frozen(kw_only=True)
class ActivityRequest(Request):
    days: int = attrs.field(default=30, validator=[validators.ge(1), validators.le(1000)])


@attrs.frozen(kw_only=True)
class Activity:
    days: dict[str, dict[str, int]]
    """By local date, oldest first, how many of the active memories each client made."""
    kinds: dict[str, int]
    clients: dict[str, int]
    """Like `kinds`, over all time."""


async def activity(services: Services, request: ActivityRequest) -> Activity:
    today = datetime.now().astimezone().date()
    dates = [today - timedelta(days=back) for back in reversed(range(request.days))]
    start = datetime.combine(dates[0], datetime.min.time()).astimezone()
    end = start + timedelta(days=request.days + 1)
    days: defaultdict[date, Counter[str]] = defaultdict(Counter)
    kinds: Counter[str] = Counter()
    clients: Counter[str] = Counter()
    async for memory in await each_memory(services, (await locate(services, request)).scope):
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


@attrs.frozen(kw_only=True)
class Stale:
    results: list[Result]
    checked: int
    """The `offset` at which to go on."""
    total: int
    """How many memories are tied to the code."""


async def stale(services: Services, request: PagedRequest) -> Stale:
    """Check memories, newest first, until `limit` are found stale or a second has passed."""
    location = await locate(services, request)
    tied = [m async for m in await each_memory(services, location.scope) if m.notes.anchors]
    unchecked = (await newest(tied, request.offset + _STALE_CHECKS))[request.offset :]
    results: list[Result] = []
    checked, until = request.offset, time.monotonic() + _STALE_SECONDS
    async for memory in paced(unchecked):
        checked += 1
        if memory.status is Status.ACTIVE:
            # One at a time, so that a prompt's own verdicts never queue behind these.
            [verdict] = await services.inspector.verdicts([memory], location)
            if verdict.stale:
                results.append(Result.scored(memory, 0, verdict))
        if len(results) == request.limit or time.monotonic() > until:
            break
    return Stale(results=results, checked=checked, total=len(tied))
