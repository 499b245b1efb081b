"""Recall for a prompt."""

import attrs

from memorax.capture.cleaning import Cleaner
from memorax.operations.services import Services
from memorax.operations.views import Result
from memorax.recall.query import as_query
from memorax.recall.recollection import Recollection, recollect
from memorax.redaction.private import without_private
from memorax.scope.locator import Location
from memorax.scope.sessions import Session
from memorax.settings.config import load_config
from memorax.staleness.judging import Verdict
from memorax.store.memory import Memory
from memorax.trace.journal import TraceEvent

_TRACED_CHARACTERS = 200
_LATEST = 100


@attrs.frozen(kw_only=True)
class RecallRequest:
    cwd: str
    prompt: str
    session: str = ""


@attrs.frozen
class Pointer:
    id: str


@attrs.frozen
class RecallResponse:
    context: str
    results: list[Result]
    pointers: list[Pointer]


async def recall(services: Services, request: RecallRequest) -> RecallResponse:
    location = await services.locate(request.cwd)
    services.commit_feed.notice(location)
    session = Session(client="", id="")
    if request.session:
        session = services.sessions.get("", request.session)
    found = await recall_in_session(services, location, session, request.prompt)
    if found.context and request.session:
        services.sessions.save(session)
    results = [Result.scored(c.main.memory, c.hit.score, c.verdict) for c in found.choices]
    return RecallResponse(
        found.context, results, [Pointer(c.main.memory.id) for c in found.pointers]
    )


async def recall_in_session(
    services: Services,
    location: Location,
    session: Session,
    prompt: str,
    patience: float | None = None,
) -> Recollection:
    """`patience` is how many seconds the recall may wait for git."""
    if not (load_config(services.home).recall.enabled and location.policy.recalls(session.client)):
        return Recollection()

    async def inspect(memories: list[Memory]) -> list[Verdict]:
        return await services.inspector.verdicts(memories, location, patience)

    prompt = as_query(without_private(prompt))
    index = await services.indexes.of(location.scope)
    found = await recollect(index, services.indexes.encoder, prompt, session, inspect)
    # Cleaning more than is kept recognises a secret that straddles the cut.
    beginning = Cleaner.of(services.home)(prompt[: 5 * _TRACED_CHARACTERS])
    services.journal.record(
        TraceEvent(
            step="recall",
            outcome="injected" if found.context else "silent",
            detail=found.silence,
            client=session.client,
            session=session.id,
            scope=location.scope,
            memories=tuple(choice.main.memory.id for choice in found.choices + found.pointers),
            quoted=found.quoted,
            prompt=beginning[:_TRACED_CHARACTERS],
            context=found.context,
        )
    )
    return found


async def trace_opening(services: Services, scope: str, memory_id: str) -> None:
    """Record that an agent opened a memory, if one of the latest prompts pointed to it."""
    for event in reversed(await services.journal.latest(scope, "", _LATEST, steps=("recall",))):
        if memory_id in event.memories and memory_id not in event.quoted:
            return services.journal.record(
                TraceEvent(
                    client=event.client,
                    session=event.session,
                    scope=scope,
                    step="pointer",
                    outcome="opened",
                    memories=(memory_id,),
                )
            )
    return None
