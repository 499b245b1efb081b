"""What one turn adds to a project's lessons."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from memorax import sdk
from memorax.lessons.lesson import Lesson, Sighting, Way
from memorax.lessons.recoveries import Failure, failures_in
from memorax.lessons.safeguards import deletes_outside
from memorax.settings.codec import derive_id
from memorax.store.memory import LESSON


def id_of(shape: str) -> str:
    """The same in every project, so that those which share a lesson can be told."""
    return derive_id(LESSON, shape)


def learned(
    known: Mapping[str, Lesson], turn: sdk.Turn, session: str, root: Path
) -> dict[str, Lesson]:
    """Give the lessons that a cleaned turn changes, by id."""
    by_id: defaultdict[str, list[Failure]] = defaultdict(list)
    for failure in failures_in(turn.steps):
        by_id[id_of(failure.shape)].append(failure)
    witness = derive_id(session)[:8]
    changed = {}
    for lesson_id, failures in by_id.items():
        lesson = known.get(lesson_id) or Lesson(shape=failures[0].shape, error=failures[0].error)
        for each in failures:
            if each.worked and not deletes_outside("; ".join(each.worked), root):
                way = Way(failed=each.command, worked=each.worked, again=each.again, at=turn.at)
                lesson = lesson.with_way(way)
        if lesson.ways and (count := sum(lesson.concerns(each.command) for each in failures)):
            sighting = Sighting(at=turn.at, session=witness, failures=count)
            changed[lesson_id] = lesson.seen(derive_id(turn.id)[:8], sighting)
    runs = [step for step in turn.steps if isinstance(step, sdk.ShellRun)]
    for lesson_id, lesson in {**known, **changed}.items():
        if _speaks_against(lesson, runs, by_id.get(lesson_id, [])):
            changed[lesson_id] = lesson.doubted(witness, turn.at)
    return {key: lesson for key, lesson in changed.items() if lesson != known.get(key)}


def _speaks_against(lesson: Lesson, runs: list[sdk.ShellRun], failures: list[Failure]) -> bool:
    advised = {step for way in lesson.ways for step in way.worked}
    if failures:
        # The advice was followed, and either it failed or the error stayed.
        first = next(n for n, run in enumerate(runs) if run.command == failures[0].command)
        was_followed = any(run.command in advised for run in runs[first:])
        return was_followed and not any(failure.worked for failure in failures)
    old = {way.failed for way in lesson.ways if "…" not in way.failed}
    for run in runs:
        if run.command in advised:
            return False  # whatever works from here on may do so thanks to it
        if run.command in old and not run.exit_code:
            return True
    return False
