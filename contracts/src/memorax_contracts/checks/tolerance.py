"""Check that a record of another version, or with a damaged line, still gives its turns."""

import json
from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_contracts.breach import Breach
from memorax_contracts.replay import Replay
from memorax_contracts.trial import SECOND_SDK, Trial

_UNKNOWN_RECORD = b'{"type": "written-by-a-later-version", "payload": [1]}\n'


def any_version(trial: Trial) -> None:
    """An unknown field in each JSON line, and an unknown line after each, change no turn."""
    for replay, record, lines in _records(trial):
        whole = _imported(replay, record)
        later = (json.dumps(json.loads(line) | {"added_later": [1]}).encode() for line in lines)
        record.write_bytes(b"".join(line + b"\n" + _UNKNOWN_RECORD for line in later))
        if _imported(replay, record) != whole:
            raise Breach(
                f"{replay} gives other turns once its record has unknown fields and lines.",
                "pass over what you do not know.",
            )


def damaged_line(trial: Trial) -> None:
    """Cutting any JSON line but the first in half loses or changes at most one turn."""
    for replay, record, lines in _records(trial):
        whole = _imported(replay, record)
        # The first line may be all that names the session.
        for number, line in enumerate(lines[1:], 2):
            torn = line[: len(line) // 2] + b"\n"
            record.write_bytes(b"".join([*lines[: number - 1], torn, *lines[number:]]))
            found = _imported(replay, record)
            if len(lost := [name for name, turn in whole.items() if found.get(name) != turn]) > 1:
                raise Breach(
                    f"{replay} loses or changes {len(lost)} turns when line {number} is damaged.",
                    "give Skipped(SkipReason.DAMAGED) for the line, and read on.",
                )


def _records(trial: Trial) -> Iterator[tuple[Replay, Path, list[bytes]]]:
    """Give the samples whose record is JSON Lines. Their files are in the home meanwhile."""
    if trial.sdk_version >= SECOND_SDK and trial.adapter.has_history:
        for sample in trial.samples:
            if sample.record and sample.record.suffix == ".jsonl":
                lines = sample.files[sample.record].splitlines(keepends=True)
                yield trial.replay(sample), sample.record, lines


def _imported(replay: Replay, record: Path) -> dict[str, tuple[str, str]]:
    try:
        return {
            turn.id: (turn.user, turn.assistant)
            for session in replay.adapter.sessions(record)
            if isinstance(session, sdk.PastSession)
            for turn in replay.adapter.history(session)
            if isinstance(turn, sdk.Turn)
        }
    except sdk.Unreadable:
        return {}
