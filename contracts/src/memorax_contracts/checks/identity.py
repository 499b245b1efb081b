"""Check the ids of sessions, turns and clients."""

import attrs

from memorax import sdk
from memorax_contracts import json_values
from memorax_contracts.breach import Breach
from memorax_contracts.checks.edits import integrations_stay_apart
from memorax_contracts.replay import Replay, Step
from memorax_contracts.trial import Trial

_NO_ID = (json_values.ABSENT, None, "")


def missing_identity(trial: Trial) -> None:
    """A session id that is removed, null or empty gives no event or moment.

    A payload without its turn id never gives another turn.
    """
    for replay in trial.replays():
        for step in replay.steps:
            if step.session:
                _needs_session(replay, step, step.session)
            if isinstance(step.event, sdk.TurnEnded) and step.event.turn:
                _guesses_no_turn(replay, step, step.event.turn)


def ids_apart(trial: Trial) -> None:
    """Different turns have different ids across all samples.

    Setting up or removing one client of a plugin leaves its others connected.
    """
    seen: dict[str, tuple[Replay, str]] = {}
    for replay in trial.replays():
        for turn_id, capture in replay.captures.items():
            user = capture.turn.user
            first, other = seen.setdefault(turn_id, (replay, user))
            # Samples may share a turn, as a fork does, and one may have caught more of it.
            if not (user.startswith(other) or other.startswith(user)):
                raise Breach(
                    f"{first} and {replay} give different turns the id {turn_id!r}, so one would "
                    "replace the other.",
                    "if the client's turn ids are unique only within a session, put the session's "
                    "id before them. Samples of different sessions need different ids.",
                )
    ids = [adapter.client.id for adapter in trial.plugins.adapters]
    if ids.count(trial.adapter.client.id) > 1:
        raise Breach("memorax_clients gives this id twice.", "give each client an id of its own.")
    for adapter in trial.plugins.adapters:
        if adapter.plugin == trial.adapter.plugin and adapter is not trial.adapter:
            integrations_stay_apart(trial.home, trial.adapter, adapter)


def _needs_session(replay: Replay, step: Step, session: str) -> None:
    strings = json_values.strings(step.payload)
    places = [keys for keys, text in strings.items() if text == session]
    places = places or [keys for keys, text in strings.items() if session in text]
    if not places:
        raise Breach(
            f"{replay}, line {step.line} of hooks.jsonl, does not name the session {session!r}.",
            "use the client's own session id, as the payload spells it.",
        )
    for value in _NO_ID:
        replay.how = f"with {json_values.spell(places[0])} {json_values.spell_change(value)}"
        payload = json_values.changed(step.payload, [(keys, value) for keys in places])
        event = replay.decode(step.line, payload).event
        if isinstance(event, sdk.Event | sdk.Moment) and not _is_the_subagents(event.session, step):
            raise Breach(
                f"{replay}, line {step.line} of hooks.jsonl, still gave {event!r}.",
                "return Skipped(SkipReason.MISSING_IDENTITY) from memorax_decode.",
            )
    replay.how = ""


def _is_the_subagents(session: str, step: Step) -> bool:
    """A subagent's session that names no parent cannot be told from a user's."""
    return bool(session) and isinstance(step.event, sdk.Moment) and session == step.event.agent


def _guesses_no_turn(replay: Replay, step: Step, turn: str) -> None:
    places = [keys for keys, text in json_values.strings(step.payload).items() if text == turn]
    right = replay.materialize(step)
    for value in _NO_ID if places else ():
        replay.how = f"with {json_values.spell(places[0])} {json_values.spell_change(value)}"
        payload = json_values.changed(step.payload, [(keys, value) for keys in places])
        nameless = attrs.evolve(replay.decode(step.line, payload), prompt=step.prompt)
        if isinstance(nameless.event, sdk.TurnEnded):
            if replay.adapter.client.in_parts and isinstance(end := step.event, sdk.TurnEnded):
                nameless.event = attrs.evolve(
                    nameless.event, answer=end.answer, files=end.files, steps=end.steps
                )
            found = replay.materialize(nameless)
            if isinstance(found, tuple) and found != right:
                raise Breach(
                    f"{replay}, line {step.line} of hooks.jsonl, gave another turn: {found!r}.",
                    "return Skipped(SkipReason.MISSING_IDENTITY) instead of guessing the turn.",
                )
    replay.how = ""
