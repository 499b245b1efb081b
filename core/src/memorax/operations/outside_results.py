"""Join what extensions find outside the store to a search's own results."""

from collections.abc import Callable

import attrs

from memorax import sdk
from memorax.api.search import Result
from memorax.operations.extension_calls import gather, host_of
from memorax.operations.services import Services
from memorax.plugins.extension import Extension
from memorax.redaction.cleaner import Cleaner
from memorax.scope.locator import Location

_SECONDS = 8


async def found_elsewhere(
    services: Services, location: Location, query: str, limit: int
) -> list[Result]:
    if location.policy.closes:
        return []

    def ask(extension: Extension) -> list[Result]:
        found = extension.search(host_of(services, extension, location).outward(), query, limit)
        clean = Cleaner.of(services.home)
        results = [_result(each, extension.name, location.scope, clean) for each in found[:limit]]
        return [result for result in results if result.text.strip()]

    return (await gather(services, "memorax_search", ask, _SECONDS))[0]


def _result(found: sdk.Found, plugin: str, scope: str, clean: Cleaner) -> Result:
    return Result(
        id=found.id,
        scope=scope,
        text=clean(found.text),
        kind=found.kind,
        created_at=found.created_at,
        client="",
        author="",
        files=(),
        path="",
        data={},
        score=0.0,
        stale=False,
        remarks=(f"from {plugin}",),
        signals={},
    )


def joined(
    own: list[Result], outside: list[Result], closeness: Callable[[str], float]
) -> list[Result]:
    """Put each outside result after the last one that is as close to the query.

    Each list keeps its own order, and repeats go.
    """
    ranked = [(result, closeness(result.text)) for result in own]
    rank = -1
    for result in outside:
        if not any(result.text in other.text for other, _ in ranked):
            close = closeness(result.text)
            ahead = [n for n, (_, other) in enumerate(ranked) if other >= close]
            rank = max([rank, *ahead]) + 1
            score = ranked[max(rank - 1, 0)][0].score if ranked else round(close, 4)
            ranked.insert(rank, (attrs.evolve(result, score=score), close))
    return [result for result, _ in ranked]
