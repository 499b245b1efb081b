"""Read the turn that a hook ended and the turns of a past session, by one rule."""

from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_codex import outcomes, sessions, threads, transcript
from memorax_codex.outcomes import Outcome

Ended = sdk.Turn | tuple[sdk.Turn, ...] | sdk.NotYet | sdk.Skipped


def ended(home: Path, event: sdk.TurnEnded) -> Ended:
    if event.record is None:
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    if (record := sessions.locate(home, event.record)) is None:
        return sdk.NotYet()
    try:
        header = transcript.header(record)
    except sdk.Unreadable:
        if next(transcript.lines(record), b"").endswith(b"\n"):
            raise
        return sdk.NotYet()
    if event.session not in (header.session, header.id):
        return sdk.Skipped(sdk.SkipReason.AMBIGUOUS)
    if not header.is_subagent:
        return _read(home, record, event)
    # The only hook of `/review` is its reviewer's, and the findings are in the user's thread.
    if header.is_reviewer:
        parent = header.parent_thread_id or header.session
        for file in reversed(sessions.thread_files(home, parent, record)):
            if not isinstance(found := _read(home, file, event), sdk.NotYet):
                return found
    return sdk.Skipped(sdk.SkipReason.SUBAGENT)


def past(home: Path, session: sdk.PastSession) -> Iterator[sdk.Turn | sdk.Skipped]:
    try:
        header = transcript.header(session.record)
        timeline = threads.whole(home, session.record, header)
    except OSError as error:
        raise sdk.Unreadable(
            f"{session.record} cannot be read ({error}).", "check the file, then import again."
        ) from error
    yield from (outcome.turn() for outcome in outcomes.of(timeline, header))
    yield from [sdk.Skipped(sdk.SkipReason.DAMAGED)] * timeline.damaged_lines


def _read(home: Path, record: Path, event: sdk.TurnEnded) -> Ended:
    header = transcript.header(record)
    timeline = threads.around(home, record, header, event.turn)
    if (draft := timeline.named.get(event.turn)) is None:
        return sdk.NotYet()
    *before, own = outcomes.of(timeline, header)[: timeline.drafts.index(draft) + 1]
    if event.abandoned:
        is_proven = bool(draft.said) or draft.is_heartbeat
    else:
        own.announced = event.clue
        is_proven = draft.is_complete(event.clue) or draft.was_sent_back_from(event.clue)
    if not (is_proven or draft.ended or own.rewound):
        return sdk.NotYet()
    turn, revised = own.turn(), _revised(own, before)
    earlier = revised.turn() if revised else None
    return (earlier, turn) if isinstance(earlier, sdk.Turn) and isinstance(turn, sdk.Turn) else turn


def _revised(own: Outcome, before: list[Outcome]) -> Outcome | None:
    """Give the turn whose plan `own` decides, or puts back on offer by undoing its approval."""
    if own.decides or not own.undoes:
        return own.decides
    last = next((each for each in reversed(before) if not each.rewound), None)
    return last if last and last.draft.plan else None
