"""Reduce a turn's commands to what a lesson may hold, before any of it reaches the disk."""

from collections.abc import Callable, Iterator, Sequence

from memorax import sdk
from memorax.lessons import commands, errors
from memorax.lessons.safeguards import is_unsafe, may_hold_a_password

Step = sdk.ShellRun | sdk.FileEdit
_BARRIER = sdk.FileEdit(path="")
"""No lesson reaches across an edit. So it stands for all else that must not be advised."""
_READ_CHARACTERS = 4000


def distilled(steps: Sequence[Step], clean: Callable[[str], str]) -> tuple[Step, ...]:
    """Give short commands with exit code 0 or 1, and one line of each error. Safe to repeat."""
    lines = [_line(step) for step in steps]
    failed = [
        isinstance(step, sdk.ShellRun) and errors.has_failed(step, line)
        for step, line in zip(steps, lines, strict=True)
    ]
    # What a command also prints when it works is not what stopped it.
    harmless = {
        line
        for step, has_failed in zip(steps, failed, strict=True)
        if isinstance(step, sdk.ShellRun) and not has_failed
        for line in errors.lines_of(step.output)
    }

    def reduced(step: Step, line: str, has_failed: bool) -> Iterator[Step]:
        if isinstance(step, sdk.FileEdit) or _is_unfit(step.command, line):
            yield _BARRIER
            return
        # Cutting comes last: half a secret would no longer be recognised.
        found = errors.complaints(clean(step.output), line, harmless) if has_failed else []
        command = commands.shortened(clean(line))
        error = " ".join("".join(found[:1]).split())[: errors.MAX_CHARACTERS]
        yield sdk.ShellRun(command=command, output=error, exit_code=int(has_failed))

    return tuple(each for args in zip(steps, lines, failed, strict=True) for each in reduced(*args))


def _line(step: Step) -> str:
    if isinstance(step, sdk.FileEdit):
        return ""
    return commands.without_texts(step.command)


def _is_unfit(command: str, line: str) -> bool:
    if len(line) >= commands.LONGEST_LINE or commands.writes_files(line) or "<private>" in command:
        return True
    # Both, since a message may hide a flag from the one, and the other has no scripts.
    return any(is_unsafe(c) or may_hold_a_password(c) for c in (line, command[:_READ_CHARACTERS]))
