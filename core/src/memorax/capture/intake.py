"""Putting a hook's event into the inbox, the same way in the backend and in the slow path."""

import attrs

from memorax import sdk
from memorax.capture.cleaning import clean
from memorax.inbox.queue import Entry, Inbox
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home


def queue_event(home: Home, client: sdk.Client, event: sdk.Event) -> None:
    """A turn's end is synced to disk when this returns."""
    inbox = Inbox(home)
    name = inbox.new_name()
    entry = Entry(client=client.id, event=_with_authorised_text(client, event))
    inbox.write(name, entry, durable=isinstance(event, sdk.TurnEnded | sdk.TurnsDelivered))


def _with_authorised_text(client: sdk.Client, event: sdk.Event) -> sdk.Event:
    is_record = client.authority is sdk.Authority.HOOK_PAIR
    match event:
        case sdk.PromptSubmitted():
            return attrs.evolve(event, prompt=clean(event.prompt) if is_record else "")
        case sdk.TurnEnded():
            return attrs.evolve(event, answer=clean(event.answer) if is_record else "")
        case sdk.TurnsDelivered() if client.authority is not sdk.Authority.DELIVERED:
            raise MemoraxError(f"{client.id} delivered turns, but declares another authority.")
        case sdk.TurnsDelivered():
            return attrs.evolve(event, turns=tuple(map(clean_turn, event.turns)))
    return event


def clean_turn(turn: sdk.Turn) -> sdk.Turn:
    return attrs.evolve(turn, user=clean(turn.user), assistant=clean(turn.assistant))
