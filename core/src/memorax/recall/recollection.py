"""What a prompt is told, given what its session's context holds already."""

from collections.abc import Awaitable, Callable

import attrs

from memorax.embedding.encoder import Encoder
from memorax.recall.index import Index
from memorax.recall.query import parse_query, stands_alone
from memorax.recall.quoting import quote
from memorax.recall.selection import Choice, candidates, choose
from memorax.scope.sessions import Session
from memorax.staleness.judging import Verdict
from memorax.store.memory import Memory

MAX_CHARACTERS = 2500
MAX_CHARACTERS_PER_CONTEXT = 7900
_LEAST_USEFUL_CHARACTERS = 700


@attrs.frozen
class Recollection:
    context: str = ""
    choices: tuple[Choice, ...] = ()
    silence: str = ""
    """Why there is no context."""

    @property
    def quoted(self) -> tuple[str, ...]:
        return tuple(step.memory.id for choice in self.choices for step in choice.episode.steps)


async def recollect(
    index: Index,
    encoder: Encoder | None,
    prompt: str,
    session: Session,
    inspect: Callable[[list[Memory]], Awaitable[list[Verdict]]],
) -> Recollection:
    """Choose and frame memories, and note in `session` that they were shown."""
    budget = min(MAX_CHARACTERS, MAX_CHARACTERS_PER_CONTEXT - session.shown_characters)
    if budget < _LEAST_USEFUL_CHARACTERS:
        return Recollection(silence="context_full")
    if not stands_alone(prompt):
        return Recollection(silence="no_subject")

    def is_own_turn(memory: Memory) -> bool:
        source, since = memory.source, session.context_since
        same_client = source.client == session.client or not (source.client and session.client)
        is_own = bool(session.id) and source.session == session.id and same_client
        return is_own and (since is None or memory.created_at >= since)

    query = parse_query(prompt, encoder)
    fitting = candidates(index, query, is_own_turn)
    verdicts = await inspect([choice.main.memory for choice in fitting])
    fitting = [attrs.evolve(c, verdict=v) for c, v in zip(fitting, verdicts, strict=True)]
    chosen = choose(index, fitting, is_own_turn)
    # Left out only now, so that a weaker memory does not take the place of one already shown.
    fresh = [choice for choice in chosen if choice.main.memory.id not in session.shown]
    context, quoted = quote(index, query, fresh, budget)
    if not quoted:
        return Recollection(silence="already_shown" if chosen else "nothing_fits")
    found = Recollection(context, tuple(quoted))
    session.shown += found.quoted
    session.shown_characters += len(context)
    return found
