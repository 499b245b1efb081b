"""Put a hook's event into the inbox, the same way in the backend and in the slow path."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

import attrs

from memorax import sdk
from memorax.inbox.queue import MAX_ENTRIES, Entry, Inbox
from memorax.lessons.steps import distilled
from memorax.recall.pastes import ends_of, surely_typed
from memorax.redaction.cleaner import Cleaner
from memorax.redaction.private import without_private
from memorax.scope.places import read_place
from memorax.scope.rules import policy_at
from memorax.settings.config import Config, ProjectRule, load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_REMEMBER = re.compile(r"(?im)^remember[:：](.{1,500})$")


def queue_event(
    home: Home, client: sdk.Client, event: sdk.Event, *, may_hold: bool = False
) -> None:
    """A turn's end is synced to disk when this returns, unless it had to be held in memory."""
    inbox = Inbox(home)
    name = inbox.new_name()
    if inbox.is_full():
        raise MemoraxError(
            f"an event was dropped, as the inbox holds {MAX_ENTRIES:,} already.",
            "see `memorax doctor`; `memorax import` then brings back the turns that were missed.",
        )
    try:
        config = load_config(home)
    except MemoraxError:
        config = Config()  # the worker waits for a valid one, and applies it then
    withheld = _is_ruled_out(config.projects, client, event)
    clean = Cleaner.under(config)
    remember = () if withheld else _to_remember(event, clean)
    event = _with_authorised_text(client, event, clean, withheld)
    entry = Entry(client=client.id, event=event, withheld=withheld, remember=remember)
    ends_a_turn = isinstance(event, sdk.TurnEnded | sdk.TurnsDelivered)
    try:
        inbox.write(name, entry, durable=ends_a_turn or bool(remember), may_hold=may_hold)
    except OSError:
        if client.authority is not sdk.Authority.HOOK_PAIR:  # or there is no record to read later
            inbox.leave_for_later(name, _without_text(entry))
        raise
    with contextlib.suppress(OSError):
        Path(home.last_hook(client.id)).touch(mode=0o600)


def _without_text(entry: Entry) -> Entry:
    if isinstance(event := entry.event, sdk.TurnsDelivered):
        missed = tuple(turn.id for turn in event.turns)
        entry = attrs.evolve(entry, event=attrs.evolve(event, turns=()), missed=missed)
    return attrs.evolve(entry, remember=())


def _to_remember(event: sdk.Event, clean: Cleaner) -> tuple[str, ...]:
    if not isinstance(event, sdk.PromptSubmitted) or not _REMEMBER.search(ends_of(event.prompt)):
        return ()
    lines = _REMEMBER.findall(surely_typed(without_private(event.prompt)))
    return tuple(filter(None, (clean(line.strip()) for line in lines)))


def _is_ruled_out(rules: Sequence[ProjectRule], client: sdk.Client, event: sdk.Event) -> bool:
    """Keep text off the disk where that is plain already. The worker has the last word."""
    if not rules or event.cwd is None:
        return False
    return not policy_at(rules, read_place(event.cwd)).captures(client.id)


def _with_authorised_text(
    client: sdk.Client, event: sdk.Event, clean: Cleaner, withheld: bool
) -> sdk.Event:
    is_record = client.authority is sdk.Authority.HOOK_PAIR and not withheld
    match event:
        case sdk.PromptSubmitted():
            return attrs.evolve(event, prompt=clean(event.prompt) if is_record else "")
        case sdk.TurnProgressed() if not client.in_parts:
            raise MemoraxError(f"{client.id} sent a part of a turn, but is not declared in_parts.")
        case sdk.TurnEnded() | sdk.TurnProgressed() if is_record:
            steps = distilled(event.steps, clean) if clean.keeps_steps else ()
            return attrs.evolve(event, answer=clean(event.answer), steps=steps)
        case sdk.TurnEnded() | sdk.TurnProgressed():
            return attrs.evolve(event, answer="", files=(), steps=())
        case sdk.TurnsDelivered() if client.authority is not sdk.Authority.DELIVERED:
            raise MemoraxError(f"{client.id} delivered turns, but declares another authority.")
        case sdk.TurnsDelivered():
            return attrs.evolve(
                event, turns=() if withheld else tuple(cleaned(turn, clean) for turn in event.turns)
            )
    return event


def cleaned(turn: sdk.Turn, clean: Cleaner) -> sdk.Turn:
    answer, plans = "" if turn.unfinished else turn.assistant, tuple(map(clean, turn.plans))
    steps = distilled(turn.steps, clean) if clean.keeps_steps else ()
    return attrs.evolve(
        turn, user=clean(turn.user), assistant=clean(answer), plans=plans, steps=steps
    )
