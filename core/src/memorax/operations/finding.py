"""Search, and recall for a prompt."""

import attrs
from attrs import validators

from memorax.operations.services import Services
from memorax.operations.views import Result
from memorax.recall import search as ranking
from memorax.recall.pastes import ends_of
from memorax.recall.query import parse_query
from memorax.recall.recollection import Recollection, recollect
from memorax.redaction.frame import without_recalled_text
from memorax.redaction.secrets import redact, well_formed
from memorax.scope.locator import Location
from memorax.scope.sessions import Session
from memorax.settings.config import load_config
from memorax.trace.journal import TraceEvent

MAX_RESULTS = 1000
_TRACED_CHARACTERS = 200


def _as_query(text: str) -> str:
    return well_formed(ends_of(without_recalled_text(text)))


@attrs.frozen(kw_only=True)
class SearchRequest:
    cwd: str
    query: str
    limit: int = attrs.field(default=10, validator=[validators.ge(1), validators.le(MAX_RESULTS)])


@attrs.frozen
class SearchResponse:
    results: list[Result]


async def search(services: Services, request: SearchRequest) -> SearchResponse:
    location = await services.locate(request.cwd)
    index = await services.indexes.of(location.scope)
    query = parse_query(_as_query(request.query), services.indexes.encoder)
    hits = ranking.search(index, query, request.limit)
    return SearchResponse([Result.scored(hit.memory, hit.score, stale=False) for hit in hits])


@attrs.frozen(kw_only=True)
class RecallRequest:
    cwd: str
    prompt: str
    session: str = ""


@attrs.frozen
class RecallResponse:
    context: str
    results: list[Result]


async def recall(services: Services, request: RecallRequest) -> RecallResponse:
    location = await services.locate(request.cwd)
    session = (
        services.sessions.get("", request.session) if request.session else Session(client="", id="")
    )
    found = await recall_in_session(services, location, session, request.prompt)
    if found.choices and request.session:
        services.sessions.save(session)
    return RecallResponse(
        found.context, [Result.scored(c.main.memory, c.score, stale=False) for c in found.choices]
    )


async def recall_in_session(
    services: Services, location: Location, session: Session, prompt: str
) -> Recollection:
    if not (load_config(services.home).recall.enabled and location.policy.recalls(session.client)):
        return Recollection()
    prompt = _as_query(prompt)
    index = await services.indexes.of(location.scope)
    found = recollect(index, services.indexes.encoder, prompt, session)
    services.journal.record(
        TraceEvent(
            step="recall",
            outcome="injected" if found.choices else "silent",
            detail=found.silence,
            client=session.client,
            session=session.id,
            scope=location.scope,
            memories=tuple(choice.main.memory.id for choice in found.choices),
            # Redacting more than is kept recognises a secret that straddles the cut.
            prompt=redact(prompt[: 5 * _TRACED_CHARACTERS])[:_TRACED_CHARACTERS],
            context=found.context,
        )
    )
    return found
