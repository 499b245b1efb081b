"""Recall for a prompt."""

from memorax.api.request import Caller
from memorax.api.search import Pointer, Recalled, RecallRequest
from memorax.api.trace import TraceEvent
from memorax.operations.caller import locate
from memorax.operations.instructions import loaded_rows
from memorax.operations.services import Services
from memorax.operations.views import result_of
from memorax.recall.query import as_query
from memorax.recall.recollection import Recollection, recollect
from memorax.redaction.cleaner import Cleaner
from memorax.redaction.private import without_private
from memorax.scope.locator import Location
from memorax.scope.sessions import Session
from memorax.settings.config import load_config
from memorax.staleness.verdicts import Verdict
from memorax.store.memory import Memory

_TRACED_CHARACTERS = 200
_LATEST = 100


async def recall(services: Services, caller: Caller, request: RecallRequest) -> Recalled:
    location = await locate(services, caller)
    services.commit_feed.notice(location)
    session = Session(client="", id="")
    if request.session:
        session = services.sessions.get("", request.session)
    found = await recall_in_session(services, location, session, request.prompt)
    if found.context and request.session:
        services.sessions.save(session)
    results = [result_of(c.main.memory, c.hit.score, c.verdict) for c in found.choices]
    return Recalled(found.context, results, [Pointer(c.main.memory.id) for c in found.pointers])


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
    encoder, loaded = services.indexes.encoder, loaded_rows(services, index, location, session)
    found = await recollect(index, encoder, prompt, session, inspect, loaded=loaded)
    services.trace(
        location,
        session,
        "recall",
        "injected" if found.context else "silent",
        detail=found.silence,
        memories=tuple(choice.main.memory.id for choice in found.choices + found.pointers),
        quoted=found.quoted,
        prompt=as_traced(services, session, prompt),
        context=found.context,
    )
    return found


def as_traced(services: Services, session: Session, text: str) -> str:
    """Give what the trace may keep of a prompt or a command."""
    if session.is_guarded:
        return ""
    # Cleaning more than is kept recognises a secret that straddles the cut.
    return Cleaner.of(services.home)(text[: 5 * _TRACED_CHARACTERS])[:_TRACED_CHARACTERS]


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
