"""Check the commands and edits that lessons are learned from."""

from memorax import sdk
from memorax_contracts.breach import Breach
from memorax_contracts.replay import Replay
from memorax_contracts.trial import Trial


def typed_steps(trial: Trial) -> None:
    """A sample with `steps` gives exactly those, and in every sample hooks and import agree."""
    for sample in trial.samples:
        for late in (False, True) if sample.expected.steps is not None else ():
            _as_expected(trial.replay(sample, "read after the session ended" * late, late=late))
        if sample.record and trial.adapter.has_history:
            _import_agrees(trial.replay(sample))


def _as_expected(replay: Replay) -> None:
    wanted, found = replay.sample.expected.steps, replay.turn_steps
    if found != wanted:
        raise Breach(
            f'{replay} should leave "steps" as\n{wanted}\nbut left\n{found}',
            "give each command that ran to its end and each edit that was made, in order, with "
            "the command as the model wrote it and the output without the client's wording.",
        )


def _import_agrees(replay: Replay) -> None:
    sessions = replay.adapter.sessions(replay.sample.record)
    for session in (each for each in sessions if isinstance(each, sdk.PastSession)):
        for turn in (t for t in replay.adapter.history(session) if isinstance(t, sdk.Turn)):
            if (hooked := replay.captures.get(turn.id)) and hooked.turn.steps != turn.steps:
                raise Breach(
                    f"{replay}, turn {turn.id!r}:\nimport: {turn.steps}\n"
                    f"hooks:  {hooked.turn.steps}",
                    "read the steps in one function for hook and import, and have a transport "
                    "deliver what that function reads.",
                )
