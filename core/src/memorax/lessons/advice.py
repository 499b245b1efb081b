"""Choose the lessons and ways to tell: at a failure, and before any."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path

import attrs

from memorax import sdk
from memorax.lessons import commands, errors
from memorax.lessons.lesson import Lesson, Way, code, most_typical
from memorax.lessons.safeguards import deletes_too_much, is_unsafe
from memorax.store.memory import Memory

_MOST_WAYS, _MOST_IN_BRIEF, _MOST_COMPLAINTS = 3, 4, 3
_ONCE_COUNTS_FOR = timedelta(days=14)
_SHORT_COMMAND = 60
_TRUSTED = 0.5


@attrs.frozen
class Known:
    memory: Memory
    lesson: Lesson

    @property
    def text(self) -> str:
        return self.memory.text if self.memory.notes.edited else self.lesson.text


def matching(known: Iterable[Known], run: sdk.ShellRun) -> list[Known]:
    """Give the lessons of the errors in a run's output, the first error's first."""
    if not (by_shape := {each.lesson.shape: each for each in known}):
        return []
    command = commands.without_texts(run.command)
    # Where the exit code cannot tell, the words of a known error are the sign of a failure.
    may_have_failed = run.exit_code is None or commands.hides_status(command)
    if not (
        errors.has_failed(run, command) or (may_have_failed and not commands.only_looks(command))
    ):
        return []
    lines = errors.complaints(run.output, command)[:_MOST_COMPLAINTS]
    shapes = dict.fromkeys(errors.shape(line, command) for line in lines)
    return [by_shape[s] for s in shapes if s in by_shape and by_shape[s].lesson.concerns(command)]


def costliest_first(known: Iterable[Known]) -> list[Known]:
    return sorted(known, key=lambda each: (each.lesson.cost, each.lesson.last_at), reverse=True)


def way_out(known: Known, run: sdk.ShellRun, root: Path) -> Iterator[str]:
    """Give lines, the most useful first. The output of the run is in none of them."""
    lesson, command = known.lesson, commands.shortened(commands.without_texts(run.command))
    if known.memory.notes.edited:
        yield from known.memory.text.splitlines()
        return
    ways = [way for way in _safe(lesson, root) if _applies(way, command)]
    for way in _closest_first(ways, command)[:_MOST_WAYS]:
        case = "" if way.failed == command else f" (for {code(way.failed)})"
        yield f"What worked: {way.advice}{case}"


def _applies(way: Way, command: str) -> bool:
    words = commands.words_of(command)
    if commands.only_looks(way.failed):  # what made one missing file says nothing of another
        return commands.purpose(way.failed) - commands.programs(way.failed) <= words
    if way.again:
        return True
    # It does not help to leave out what this command does not have.
    before, after = commands.words_of(way.failed), commands.words_of(way.worked[-1])
    only_leaves_out = after < before
    return way.worked != (command,) and not (only_leaves_out and words.isdisjoint(before - after))


def _closest_first(ways: list[Way], command: str) -> list[Way]:
    def likeness(way: Way) -> float:
        own, other = (commands.arguments(c) | commands.actions(c) for c in (command, way.failed))
        return len(own & other) / len(own | other or {""})

    return sorted(ways, key=likeness, reverse=True)


def _safe(lesson: Lesson, root: Path) -> list[Way]:
    """Checked again here, as a lesson may have come from a file or from another project."""
    steps = ((way, "; ".join(way.worked)) for way in lesson.ways)
    return [way for way, text in steps if not (is_unsafe(text) or deletes_too_much(text, root))]


def warnings(known: list[Known], root: Path) -> Iterator[tuple[Known, str]]:
    """Give a line for each of the costliest."""
    told = 0
    for each in costliest_first(known):
        if told < _MOST_IN_BRIEF and (ways := _safe(each.lesson, root)):
            way, lesson = most_typical(ways), each.lesson
            # What was met in one session only may be chance, and a long command will not recur.
            is_recent = max(k.lesson.last_at for k in known) - lesson.last_at < _ONCE_COUNTS_FOR
            is_likely = lesson.sessions > 1 or (is_recent and len(way.failed) < _SHORT_COMMAND)
            if is_likely and lesson.strength > _TRUSTED:
                told += 1
                error = (lesson.error or lesson.shape)[:80]
                line = f"{code(way.failed)} failed ({error}). What worked: {way.advice}"
                yield each, each.memory.text if each.memory.notes.edited else line
