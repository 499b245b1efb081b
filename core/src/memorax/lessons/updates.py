"""What one turn adds to a project's lessons."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import Source
from memorax.lessons.lesson import Lesson, Sighting, Way
from memorax.lessons.recoveries import Failure, failures_in
from memorax.lessons.safeguards import deletes_too_much
from memorax.settings.codec import derive_id
from memorax.store.memory import LESSON


def id_of(shape: str) -> str:
    """The same in every project, so that those which share a lesson can be told."""
    return derive_id(LESSON, shape)


def learned(
    known: Mapping[str, Lesson], turn: sdk.Turn, source: Source, root: Path
) -> dict[str, Lesson]:
    """Give the lessons that a cleaned turn changes, by id."""
    by_id: defaultdict[str, list[Failure]] = defaultdict(list)
    for failure in failures_in(turn.steps):
        by_id[id_of(failure.shape)].append(failure)
    witness, origin = (
        derive_id(source.client, source.session)[:8],
        derive_id(source.client, turn.id),
    )
    changed = {}
    for lesson_id, failures in by_id.items():
        lesson = known.get(lesson_id) or Lesson(shape=failures[0].shape, error="")
        if not lesson.error:
            lesson = attrs.evolve(lesson, error=failures[0].error, error_from=origin)
        for each in failures:
            if each.worked and not deletes_too_much("; ".join(each.worked), root):
                way = Way(
                    failed=each.command,
                    worked=each.worked,
                    again=each.again,
                    at=turn.at,
                    turn=origin,
                )
                lesson = lesson.with_way(way)
        if lesson.ways and (count := sum(lesson.concerns(each.command) for each in failures)):
            sighting = Sighting(at=turn.at, session=witness, failures=count)
            changed[lesson_id] = lesson.seen(origin, sighting)
    runs = [step for step in turn.steps if isinstance(step, sdk.ShellRun)]
    for lesson_id, lesson in {**known, **changed}.items():
        if _speaks_against(lesson, runs, by_id.get(lesson_id, [])):
            changed[lesson_id] = lesson.doubted(witness, turn.at)
    return {key: lesson for key, lesson in changed.items() if lesson != known.get(key)}


def doubted_here(
    foreign: Mapping[str, Lesson], turn: sdk.Turn, source: Source
) -> dict[str, Lesson]:
    """Give the lessons of other projects that a turn speaks against, as this project's own."""
    runs = [step for step in turn.steps if isinstance(step, sdk.ShellRun)]
    witness = derive_id(source.client, source.session)[:8]
    return {
        key: attrs.evolve(lesson, sightings={}).doubted(witness, turn.at)
        for key, lesson in foreign.items()
        if _speaks_against(lesson, runs, [])
    }


def _speaks_against(lesson: Lesson, runs: list[sdk.ShellRun], failures: list[Failure]) -> bool:
    advised = {step for way in lesson.ways for step in way.worked}
    if failures:
        # The advice was followed, and the error stayed. A test that is red is past it.
        met = {(failure.command, failure.error) for failure in failures}
        last = max(n for n, run in enumerate(runs) if (run.command, run.output) in met)
        was_followed = any(run.command in advised for run in runs[1 : last + 1])
        return was_followed and not any(failure.worked for failure in failures)
    # After a step such as an install, the old command is meant to work.
    old = {way.failed for way in lesson.ways if not (way.again or "…" in way.failed)}
    for run in runs:
        if run.command in advised:
            return False  # whatever works from here on may do so thanks to it
        if run.command in old and not run.exit_code:
            return True
    return False
