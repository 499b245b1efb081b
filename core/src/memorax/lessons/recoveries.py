"""Find, in a turn's distilled steps, how each failure was got past."""

import itertools
import re
from collections.abc import Iterator, Sequence

import attrs

from memorax import sdk
from memorax.lessons import commands, errors
from memorax.lessons.steps import Step

_LOOK_AHEAD = 8
_SAME_PURPOSE = 0.6
_MOST_STEPS = 2
_PASSING = re.compile(r"(?i)timed? ?out|temporar|try again|rate limit|connection reset|econnreset")


@attrs.frozen(kw_only=True)
class Failure:
    command: str
    error: str
    worked: tuple[str, ...] = ()
    """The commands that got past it, in order. Empty if none did."""
    again: bool = False
    """After them, the same command worked."""

    @property
    def shape(self) -> str:
        return errors.shape(self.error, self.command)


def failures_in(steps: Sequence[Step]) -> Iterator[Failure]:
    for n, step in enumerate(steps):
        if isinstance(step, sdk.ShellRun) and step.exit_code and step.output:
            # After an edit, it may have been the code that was wrong.
            ahead = steps[n + 1 : n + 1 + _LOOK_AHEAD]
            runs = itertools.takewhile(lambda each: isinstance(each, sdk.ShellRun), ahead)
            worked = [r.command for r in runs if isinstance(r, sdk.ShellRun) and not r.exit_code]
            if (
                failure := _recovered(Failure(command=step.command, error=step.output), worked)
            ).shape:
                yield failure


def _recovered(failure: Failure, worked: list[str]) -> Failure:
    named, command = _named(failure), failure.command
    before = worked[: worked.index(command)] if command in worked else worked
    steps = [step for step in before if not (commands.changes_nothing(step) or "…" in step)]
    related = [step for step in steps if named & commands.words_of(step)]
    changed = next((each for each in before if _does_the_same(each, failure)), None)
    # Scripts that are left out of two commands may well have differed.
    steps = [
        s for s in steps if "…" not in command or commands.actions(s) != commands.actions(command)
    ]
    if _PASSING.search(failure.error):
        steps = related  # it may have gone by itself
    if command in worked and (changed or "") in ("", *steps[-1:]):
        return attrs.evolve(failure, worked=tuple((related or steps)[-_MOST_STEPS:]), again=True)
    if changed:
        return attrs.evolve(failure, worked=(changed,))
    # Something was missing, a step made it, and the session went on to use it.
    made = [step for step in related if not commands.only_deletes(step)]
    if made and commands.only_looks(command):
        later = worked[worked.index(made[0]) + 1 :]
        if any(named & commands.words_of(each) for each in later):
            return attrs.evolve(failure, worked=(made[0],))
    return failure


def _named(failure: Failure) -> set[str]:
    """Give the words of the arguments that the error is about."""
    names = (word.rstrip("/").rpartition("/")[2] for word in commands.arguments(failure.command))
    return commands.words_of(" ".join(name for name in names if name and name in failure.error))


def _does_the_same(command: str, failure: Failure) -> bool:
    failed = failure.command
    # Looking is no way out, and neither is leaving out the part that failed.
    is_a_look = commands.changes_nothing(command) and not commands.changes_nothing(failed)
    is_a_part = command in failed and "&&" in failed and not failed.startswith("cd ")
    is_another_script = "…" in failed and "…" not in command and "&&" not in failed
    is_only_filtered = command.startswith(f"{failed} |")
    if is_a_look or is_a_part or is_only_filtered or is_another_script or _only_misses(failure):
        return False
    wanted, done = commands.purpose(failed), commands.purpose(command)
    tools = {action.partition(" ")[0] for action in commands.actions(failed)} - {"cd"}
    wanted, done, said = map(_without_versions, (wanted, done, commands.words_of(command)))
    if tools & done or done <= wanted:
        return len(wanted & said) >= _SAME_PURPOSE * len(wanted) > 0
    # Another program does the same only if it is given the same.
    given, now = wanted - _program_words(failed), done - _program_words(command)
    is_alike = len(given & now) >= _SAME_PURPOSE * len(given | now) > 0
    return is_alike and not commands.only_deletes(command)


def _only_misses(failure: Failure) -> bool:
    """Whether a look found nothing at its place, unlike one whose program or flag is at fault."""
    return commands.only_looks(failure.command) and bool(_named(failure) - _flags(failure.command))


def _flags(command: str) -> set[str]:
    return commands.words_of(" ".join(w for w in commands.arguments(command) if w.startswith("-")))


def _without_versions(words: set[str]) -> set[str]:
    return {word.rstrip("0123456789") or word for word in words}


def _program_words(command: str) -> set[str]:
    return _without_versions(commands.words_of(" ".join(commands.programs(command))))
