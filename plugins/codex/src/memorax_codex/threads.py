"""Load a thread's timeline from its files: all of it, or as much as one turn depends on."""

import math
from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_codex import entries, sessions, steps, transcript
from memorax_codex.sessions import Name
from memorax_codex.timeline import Timeline
from memorax_codex.transcript import Header


def whole(home: Path, record: Path, header: Header) -> Timeline:
    """Read `record`, after the files that its thread had before it was rewound."""
    timeline = Timeline(header.id, header.timestamp)
    for earlier, end in _earlier_files(home, record, header):
        is_rewound = end == 0
        for entry in entries.forward(earlier):
            is_rewound = is_rewound or (entry.ordinal or 0) >= end
            known = len(timeline.drafts)
            timeline.take(entry)
            if is_rewound:
                timeline.rewound.update(timeline.drafts[known:])
    timeline.extend(entries.forward(record))
    return timeline


def around(home: Path, record: Path, header: Header, turn: str) -> Timeline:
    """Read from the end of `record` back to the turns that `turn` may refer to."""
    timeline = Timeline(header.id, header.timestamp)
    rest, found = entries.backward(record), list[steps.Entry]()
    for entry in rest:
        found.append(entry)
        if isinstance(entry.step, steps.Started) and entry.turn == turn:
            break
    if not _add_context(found, rest) and Name.of(record).rewind:
        return whole(home, record, header)
    timeline.extend(reversed(found))
    return timeline


def _add_context(found: list[steps.Entry], rest: Iterator[steps.Entry]) -> bool:
    """Go on past rewound turns, plan mode and a goal's turns to one more. False if none is left."""
    lacks_goal = _lacks_goal(found)
    owed, prompted = 1, False
    for entry in rest:
        found.append(entry)
        match entry.step:
            case steps.RolledBack(count):
                owed += count
            case steps.GoalSet(objective) | steps.GoalPursued(objective) if objective:
                lacks_goal = False
            case steps.Prompted():
                prompted = True
            case steps.Started(mode=mode):
                owed -= prompted and mode != "plan"
                prompted = False
                if owed <= 0 and not lacks_goal:
                    return True
    return False


def _lacks_goal(newest_first: list[steps.Entry]) -> bool:
    for entry in reversed(newest_first):
        match entry.step:
            case steps.Started(trigger="goal") | steps.GoalPursued(""):
                return True
            case steps.GoalPursued() | steps.Prompted():
                break
    return False


def _earlier_files(home: Path, record: Path, header: Header) -> list[tuple[Path, float]]:
    """Give each, oldest first, with the ordinal from which its lines were rewound."""
    name = Name.of(record)
    if not name.rewind:
        return []
    files = sessions.thread_files(home, name.thread, record)
    base, found = header.history_base, list[tuple[Path, float]]()
    for path in reversed([path for path in files if Name.of(path) < name]):
        if base is None or base.rollout != Name.of(path).rollout:
            # A base that is missing proves nothing of the files before it.
            is_lost = base is not None and base.rollout > Name.of(path).rollout
            found.append((path, math.inf if is_lost else 0))
            continue
        found.append((path, math.inf if base.end is None else base.end))
        try:
            base = transcript.header(path).history_base
        except sdk.Unreadable:
            base = transcript.Base(thread_id=name.rollout)
    return found[::-1]
