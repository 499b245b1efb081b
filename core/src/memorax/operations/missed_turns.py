"""Tell the turns that an older reader missed from those that the user kept out or erased."""

from collections.abc import Collection
from datetime import datetime, timedelta

from memorax import sdk
from memorax.api.records import Status
from memorax.capture.turns import id_of, is_withheld
from memorax.operations.services import Services
from memorax.scope.sessions import Session
from memorax.store.memory import Memory

# A record may date a prompt a little after its hook.
_CLOCK_SLACK = timedelta(seconds=20)


async def only_missed(
    services: Services,
    scope: str,
    session: Session,
    turns: list[sdk.Turn],
    history_until: datetime | None,
) -> list[sdk.Turn]:
    """Where it is in doubt, a turn is left out: `import --client` can still bring it."""
    shelf = await services.library.shelf(scope)
    known = [memory for turn in turns if (memory := shelf.get(id_of(session.client, turn.id)))]
    is_taken_out = bool(known) and all(map(is_withheld, known))
    if is_taken_out or await _was_ruled_out(services, session):
        return []
    turns = _since_the_scope_was_emptied(shelf.values(), turns)
    # After setup, a turn that no hook told of took place while MemoraX was stopped or disabled.
    last_hook = services.sessions.written_at(session.client, session.id)

    def was_wanted(turn: sdk.Turn) -> bool:
        if history_until and turn.at <= history_until:
            return True
        is_heard = last_hook is not None and turn.at <= last_hook + _CLOCK_SLACK
        return is_heard and (session.first_hook or turn.at) - _CLOCK_SLACK <= turn.at

    stored = {memory.id for memory in known if not memory.notes.withdrawn}
    return [turn for turn in turns if was_wanted(turn) or id_of(session.client, turn.id) in stored]


def _since_the_scope_was_emptied(
    stored: Collection[Memory], turns: list[sdk.Turn]
) -> list[sdk.Turn]:
    """Forgetting a whole project shows as a start that holds nothing but forgotten memories."""
    if not (taken_out := [memory.arrival for memory in stored if is_withheld(memory)]):
        return turns
    kept = [memory for memory in stored if memory.status is not Status.FORGOTTEN]
    if not kept:
        return []
    first = min(kept, key=lambda memory: memory.arrival)
    if first.arrival < max(taken_out):
        return turns
    return [turn for turn in turns if turn.at >= first.created_at]


async def _was_ruled_out(services: Services, session: Session) -> bool:
    if session.kept_out:
        return True
    # The first release made no such mark. It dropped the prompt, and wrote to the trace.
    if session.first_hook is None and session.prompt is None:
        return True
    events = await services.journal.latest(None, session.id, 0, steps=("capture",))
    return any(event.detail == "project_rule" for event in events)
