"""Search a project, or all of them, and fit the results into a budget."""

import asyncio
import functools
import itertools
from pathlib import PurePosixPath

import attrs
import numpy as np

from memorax.api.request import Caller
from memorax.api.search import Result, Results, SearchRequest
from memorax.operations.caller import locate, readable
from memorax.operations.documents import document_tree, refresh_documents
from memorax.operations.outside_results import found_elsewhere, joined
from memorax.operations.services import Services
from memorax.operations.views import result_of
from memorax.recall import ranking
from memorax.recall.closeness import closeness, fits_well
from memorax.recall.index import Index
from memorax.recall.links import with_linked
from memorax.recall.query import Query, as_query, parse_query
from memorax.recall.tie_breaks import reorder
from memorax.scope.locator import Location
from memorax.scope.sources import file_names
from memorax.staleness.verdicts import CURRENT
from memorax.store.concurrency import paced
from memorax.store.memory import Memory
from memorax.text.passages import sentences

# Looked at beyond the limit, since their standing may bring them within it.
_RUNNERS_UP = 8
_JUDGED = 3
_CHARACTERS_PER_TOKEN = 4
_LEAST_TOKENS = 40


@attrs.frozen
class _Found:
    index: Index
    hit: ranking.Hit
    result: Result


async def search(services: Services, caller: Caller, request: SearchRequest) -> Results:
    location = await locate(services, caller)
    services.commit_feed.notice(location)
    refreshing = asyncio.create_task(refresh_documents(services, location))
    asking = None
    if not (request.is_filtered or request.local):
        asking = asyncio.create_task(
            found_elsewhere(services, location, request.query, request.limit)
        )
    await asyncio.sleep(0)  # so that the extensions' threads run while the query is embedded
    query = parse_query(as_query(request.query), services.indexes.encoder)
    await refreshing
    found = await _search_scope(services, request, query, location, location.scope)
    if request.all_scopes:
        may_read = await readable(services, caller)
        for scope in set(services.library.active) - {location.scope}:
            if services.locator.is_open_to_other_scopes(scope) and may_read(scope):
                others = await _search_scope(services, request, query, location, scope)
                found += [each for each in others if each.hit.memory.scope == scope]
        found = _merged(found, query)[: request.limit]
    results = _packed(found, query, request.budget) if request.budget else [f.result for f in found]
    if asking and (outside := await asking):
        index = await services.indexes.of(location.scope)
        close = functools.partial(closeness, index, services.indexes.encoder, query)
        results = (await asyncio.to_thread(joined, results, outside, close))[: request.limit]
        if request.budget:
            spent = itertools.accumulate(_tokens(result.text) for result in results)
            results = results[: max(sum(total <= request.budget for total in spent), 1)]
    is_from_elsewhere = results and results[0].id not in {each.result.id for each in found}
    fits = any(fits_well(each.index, query, each.hit) for each in found[:_JUDGED])
    return Results(results, fits or bool(is_from_elsewhere))


async def _search_scope(
    services: Services, request: SearchRequest, query: Query, location: Location, scope: str
) -> list[_Found]:
    index = await services.indexes.of(scope)
    allowed = await _allowed(index, request, location)
    if scope == location.scope and index.document_rows:
        # Each work tree has its own files, and only this one's are known to be current.
        if allowed is None:
            allowed = np.array(index.listed, np.bool_)
        here = document_tree(location)
        for row in index.document_rows:
            allowed[row] &= index.memories[row].notes.document_of == here
    hits = ranking.search(index, query, request.limit + _RUNNERS_UP, allowed=allowed)
    hits = with_linked(index, hits, allowed)
    verdicts = [CURRENT] * len(hits)
    if scope == location.scope:
        verdicts = await services.inspector.verdicts([hit.memory for hit in hits], location)
    by_row = {hit.row: verdict for hit, verdict in zip(hits, verdicts, strict=True)}
    found = []
    for hit in reorder(index, query, hits, [v.stale for v in verdicts])[: request.limit]:
        signals = {name: round(share, 4) for name, share in hit.signals.items() if request.explain}
        found.append(_Found(index, hit, result_of(hit.memory, hit.score, by_row[hit.row], signals)))
    return found


async def _allowed(index: Index, request: SearchRequest, location: Location) -> ranking.Mask | None:
    if not request.is_filtered:
        return None
    file = file_names([request.file], location.place, location.place.folder)[0]
    name = PurePosixPath(file).name

    @functools.cache
    def is_within(path: str) -> bool:
        return name in path and PurePosixPath(path).is_relative_to(file)  # the second is slow

    def concerns_file(memory: Memory) -> bool:
        return any(map(is_within, (*memory.files, *(a.path for a in memory.notes.anchors))))

    def passes(memory: Memory) -> bool:
        return (
            request.kind in ("", memory.kind)
            and request.client in ("", memory.source.client)
            and request.session in ("", memory.source.session)
            and (not request.since or memory.created_at >= request.since)
            and (not request.until or memory.created_at <= request.until)
            and (not request.file or concerns_file(memory))
        )

    # The list itself, not a copy: the mask must cover the rows that are added meanwhile.
    passing = [passes(memory) async for memory in paced(index.memories)]
    held = index.held_at(request.as_of) if request.as_of else index.listed
    return np.array(passing, np.bool_) & np.array(held, np.bool_)


def _merged(found: list[_Found], query: Query) -> list[_Found]:
    """Scores are standardised within a scope, so across scopes closeness stands in for them."""
    rescored = []
    for each in {(f.hit.memory.scope, f.hit.memory.id): f for f in reversed(found)}.values():
        words = 0.5 * each.index.coverage(query.terms, each.result.text[:8000])
        shares = {
            "meaning": each.hit.cosine or 0.0,
            "words": words,
            "stale": -0.1 * each.result.stale,
        }
        result = attrs.evolve(
            each.result,
            score=round(sum(shares.values()), 4),
            signals=each.result.signals and shares,
        )
        rescored.append(attrs.evolve(each, result=result))
    return sorted(rescored, key=lambda each: -each.result.score)


def _tokens(text: str) -> float:
    # No tokenizer fits every model. Outside ASCII, a character is about a token.
    narrow = len(text.encode("ascii", "ignore"))
    return narrow / _CHARACTERS_PER_TOKEN + len(text) - narrow


def _packed(found: list[_Found], query: Query, budget: float) -> list[Result]:
    results: list[Result] = []
    for done, each in enumerate(found):
        if results and budget < _LEAST_TOKENS and _tokens(each.result.text) > budget:
            break
        share = min(budget, max(budget / min(len(found) - done, 3), _LEAST_TOKENS))
        text = _excerpt(each, query, share)
        results.append(attrs.evolve(each.result, text=text))
        budget -= _tokens(text)
    return results


def _excerpt(found: _Found, query: Query, tokens: float) -> str:
    text, index = found.result.text, found.index
    if _tokens(text) <= tokens:
        return text
    passages = index.passages_for(found.hit.row, query.terms).values()
    parts = [sentence for passage in passages for sentence in sentences(passage)]
    best = max(parts, key=lambda part: index.coverage(query.terms, part), default=text)
    start = max(text.find(best), 0)
    if _tokens(text[: start + len(best)]) > tokens:
        text = "…" + text[start:]
    text = text[: int(tokens * _CHARACTERS_PER_TOKEN)]
    while text and _tokens(f"{text}…") > tokens:
        text = text[: len(text) * 9 // 10]
    return f"{text}…"
