"""The way of a prompt: from the hook's event to what the agent is told."""

import asyncio
import time

from memorax import sdk
from memorax.api.request import Agent
from memorax.operations.brief import brief_for, store_open_turns, trace_offers
from memorax.operations.extension_calls import gather, host_of
from memorax.operations.recall import recall_in_session
from memorax.operations.services import Services
from memorax.plugins.adapter import Adapter
from memorax.plugins.extension import Extension
from memorax.recall import pastes
from memorax.recall.lines import inert, users_words
from memorax.recall.offers import with_offers
from memorax.recall.query import as_query
from memorax.recall.recollection import Recollection
from memorax.redaction.private import without_private
from memorax.scope.locator import Location
from memorax.scope.sessions import Session
from memorax.settings.config import load_config

# What is left of the hook's patience for the recall itself, once the index is there.
_RECALL_SECONDS = 0.15
_GIT_SECONDS = 0.015
_CONTEXT_SECONDS = 0.4


async def answer_prompt(
    services: Services,
    adapter: Adapter,
    event: sdk.PromptSubmitted | sdk.SessionStarted | sdk.ContextCleared,
    deadline: float,
) -> sdk.Reply | None:
    """A context that begins takes the same way, and gets only the brief."""
    # 1. Find the project, and ask its rules.
    session = services.sessions.get(adapter.client.id, event.session)
    if isinstance(event, sdk.ContextCleared):
        session.clear_context(event.at)
    location = await services.locator.session(session, event.cwd, adapter)
    if location is None or not location.policy.recalls(session.client):
        return None

    # 2. Load its index. What the hook no longer waits for must not count as shown.
    services.indexes.warm(location.scope)
    is_prompt = isinstance(event, sdk.PromptSubmitted)
    if not (is_prompt or (event.hook and not session.is_briefed)):
        return None
    deadline -= _RECALL_SECONDS
    async with asyncio.timeout(deadline - time.time()):
        await services.indexes.of(location.scope)

    # 3. Gather the brief if the context has had none, the extensions' offers, and the recall.
    async def offers_in_turn() -> list[sdk.Offer | sdk.Notice]:
        offered: list[sdk.Offer | sdk.Notice] = []
        if not session.is_briefed:
            spare = deadline - time.time()
            offered += await brief_for(services, location, session, spare, for_subagent=False)
        if isinstance(event, sdk.PromptSubmitted):
            spare = deadline - time.time()
            offered += await _offers(services, location, session, event.prompt, spare)
        return offered

    if not session.is_briefed:
        await store_open_turns(services, location, session)
    if isinstance(event, sdk.PromptSubmitted):
        recalling = recall_in_session(services, location, session, event.prompt, _GIT_SECONDS)
        with services.locator.reading_once():
            found, offered = await asyncio.gather(recalling, offers_in_turn())
    else:
        found, offered = Recollection(), await offers_in_turn()

    # 4. Fit it all into one budget for the model, and one line for the user.
    offers = {offer.key: offer for offer in offered if isinstance(offer, sdk.Offer)}
    context, taken = with_offers(found.context, offers.values())
    trace_offers(services, location, session, taken, "injected" if is_prompt else "briefed")
    notices = [_notice(found)] if found.choices and load_config(services.home).recall.notice else []
    notices += [inert(each.text) for each in offered if isinstance(each, sdk.Notice)]
    if is_prompt and location.place.notice and not session.notified:
        session.notified = True
        notices.append(location.place.notice)
    if not (context or notices):
        return None

    # 5. Note what this context now holds, so that nothing is told twice.
    session.offered += [offer.key for offer in taken]
    services.sessions.save(session)
    notice = f"MemoraX: {' '.join(notices)}" if notices else ""
    return sdk.Reply(context=context, notice=notice, hook=event.hook)


async def _offers(
    services: Services, location: Location, session: Session, text: str, seconds: float
) -> list[sdk.Offer | sdk.Notice]:
    session.prompts += 1
    prompt = sdk.Prompt(
        client=session.client,
        session=session.id,
        typed=pastes.read(as_query(without_private(text))).typed,
        number=session.prompts,
        opens_context=not session.context_opened,
    )
    agent = Agent(client=session.client, session=session.id)

    def ask(extension: Extension) -> list[sdk.Offer | sdk.Notice]:
        return extension.context(host_of(services, extension, location, agent), prompt)

    seconds = min(seconds, _CONTEXT_SECONDS)
    offers, complete = await gather(services, "memorax_context", ask, seconds)
    # An extension that was late gets another chance to open the context.
    session.context_opened |= complete or session.prompts > 3
    return [o for o in offers if isinstance(o, sdk.Notice) or o.key not in session.offered]


def _notice(found: Recollection) -> str:
    first = found.choices[0].main.memory
    words = " ".join(
        (users_words(found.choices[0].episode.steps[0].memory) or first.text[:200]).split()
    )
    topic = "".join(filter(str.isprintable, words[:60])) + "…" * (len(words) > 60)
    more = f" and {len(found.choices) - 1} more" if len(found.choices) > 1 else ""
    return f"recalled “{topic}” ({first.created_at:%Y-%m-%d}){more}."
