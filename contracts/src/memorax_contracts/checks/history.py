"""Check that importing a record gives what its hooks gave."""

from pathlib import Path

from memorax import sdk
from memorax_contracts.breach import Breach
from memorax_contracts.checks.coverage import HISTORY
from memorax_contracts.replay import Capture, Replay
from memorax_contracts.trial import Trial

_SAME_READER = "build the Turn in one function for hook and import, from the record alone."


def import_agrees(trial: Trial) -> None:
    """Importing `record` gives the session, folder, ids, dates, text and files of the hooks."""
    keeps_none = trial.authority is sdk.Authority.HOOK_PAIR or trial.is_excused(HISTORY)
    if keeps_none and not (trial.adapter.has_history and any(s.record for s in trial.samples)):
        return
    if not trial.adapter.has_history:
        raise Breach(
            "the plugin cannot import past sessions.",
            "implement memorax_sessions and memorax_history, or give the reason in "
            f"Samples.not_applicable[{HISTORY!r}].",
        )
    if found := trial.adapter.sessions(None):
        raise Breach(
            f"an empty home has the history {found!r}.",
            "look for sessions under the client's own folders only.",
        )
    if not any(sample.record and sample.expected.stored for sample in trial.samples):
        raise Breach(
            'no sample with a stored turn names a "record".',
            "in expected.json, name the file that `memorax import --client` would read.",
        )
    for sample in trial.samples:
        if sample.record:
            _compare(trial.replay(sample), sample.record)


def _compare(replay: Replay, record: Path) -> None:
    imported: set[str] = set()
    sessions: set[str] = set()
    for session in replay.adapter.sessions(record):
        if isinstance(session, sdk.Damaged):
            raise Breach(f"{replay} gave {session!r}.", "make memorax_sessions read this record.")
        sessions.add(session.id)
        if session.id not in {step.session for step in replay.steps}:
            raise Breach(
                f"{replay}: import names the session {session.id!r}, and no hook does.",
                "give PastSession.id the value of the events' `session`.",
            )
        if (folder := replay.folder_of(session.id)) and session.cwd not in (None, folder):
            raise Breach(
                f"{replay}: import puts the session in {session.cwd}, and hooks in {folder}.",
                "give PastSession.cwd the folder in which the session began.",
            )
        for turn in replay.adapter.history(session):
            if isinstance(turn, sdk.Turn) and (stored := replay.as_stored(turn, session.cwd)):
                imported.add(turn.id)
                hooked = replay.captures.get(turn.id)
                if turn.unfinished and not hooked:
                    continue  # no hook may have followed it
                kept = hooked and (hooked.stored, hooked.turn.at, hooked.turn.plans)
                if kept != (stored, turn.at, turn.plans):
                    other = repr(hooked.turn) if hooked else "no turn with that id"
                    raise Breach(f"{replay}:\nimport: {turn!r}\nhooks:  {other}", _SAME_READER)
    for capture in replay.captures.values():
        if capture.turn.id not in imported and _belongs(capture, record, sessions):
            raise Breach(f"{replay}: import leaves out {capture.turn!r}.", _SAME_READER)


def _belongs(capture: Capture, record: Path, sessions: set[str]) -> bool:
    """A sample's hooks may span several records, as after a fork."""
    event = capture.step.event
    if isinstance(event, sdk.TurnEnded) and event.record:
        return event.record == record or not sessions
    return capture.step.session in sessions or not sessions
